/// <summary>The rules that a pool or an ask opts into.</summary>
static class FurtherRules
{
    public static void AFireballCrossesTwoLimitsAndFallsBackToAPunch()
    {
        using var arbiter = new Arbiter(3, 4);
        Agent[] imps = [arbiter.SpawnAgent(0), arbiter.SpawnAgent(0), arbiter.SpawnAgent(0)];
        Pool level = arbiter.AddPool(ct_default_rules(9)), player = arbiter.AddChild(level, ct_default_rules(2));
        Pool fireball = arbiter.AddCrossing(arbiter.AddChild(level, ct_default_rules(1)), player, ct_default_rules(9));
        ct_terms terms = ct_default_terms() with { fallback_count = 1 };
        terms.fallbacks_0.Pool = player;
        ct_prepared orPunch = Arbiter.Prepare(1, terms);
        foreach (Agent imp in imps) arbiter.Request(imp, fireball, orPunch);
        arbiter.Tick(0);
        Check.Same(imps.Select(imp => arbiter.Request(imp, fireball, orPunch).ticket.Pool), fireball, player, default);
        arbiter.ClearLine(level);
        Check.Equal(arbiter.Request(imps[2], fireball, orPunch).lost, ct_end.CT_END_REVOKED);
    }

    public static void AnUrgentAskUsesHeadroomAndTicketsOutlastAMerge()
    {
        using var arbiter = new Arbiter(3, 3);
        var (first, hit, late) = (arbiter.SpawnAgent(0), arbiter.SpawnAgent(0), arbiter.SpawnAgent(0));
        Pool player = arbiter.AddPool(Calls.OnTheSpot(1) with { minimum = 1, headroom = 1 });
        arbiter.Shut(player, 9);
        Check.Equal(arbiter.IsShort(player), false);
        arbiter.Reopen(player);
        Check.Equal((arbiter.IsShort(player), arbiter.Request(first, player).IsHeld), (true, true));
        Check.Equal(arbiter.Request(hit, player, Arbiter.Prepare(1, ct_default_terms() with { urgent = 1 })).IsHeld, true);

        Pool other = arbiter.AddPool(Calls.OnTheSpot(9)), level = arbiter.AddPool(Calls.OnTheSpot(2));
        arbiter.MergePools(player, other);
        arbiter.MovePool(other, level);
        Check.Equal((arbiter.Holds(hit, other), arbiter.IsShort(player)), (true, false));
        Check.Equal(arbiter.Request(late, level).code, CT_REFUSED_FULL);
        ulong unseeded = arbiter.GetStateHash();
        arbiter.SetSeed(1);
        Check.Equal(arbiter.GetStateHash() == unseeded, false);
    }

    public static void MergedSquadsKeepTheirTicketsUnderOneCap()
    {
        using Arbiter arbiter = new(2, 4, squads: 2), elsewhere = new(1, 1, squads: 1);
        var (squad, other) = (arbiter.GetSquad(0), arbiter.GetSquad(1));
        var (leader, straggler) = (arbiter.SpawnAgent(0), arbiter.SpawnAgent(0));
        foreach (var (each, member) in new[] { (squad, leader), (other, straggler) })
        {
            each.Init(ct_default_squad_rules());
            each.Join(member);
            each.SetEnemy(1);
        }
        ct_ticket ticket = other.Claim(straggler, Calls.Plain).ticket;
        Check.Throws<ArgumentException>(() => squad.Merge(elsewhere.GetSquad(0)));
        squad.Merge(other);
        squad.SetCap(arbiter.AddPool(Calls.OnTheSpot(1)));
        Check.Equal((squad.Claim(leader, Calls.Plain).code, arbiter.Release(ticket)), (CT_REFUSED_FULL, CT_OK));
    }

    public static void ACooldownRunsFromTheEndAndCanBeSet()
    {
        using var arbiter = new Arbiter(1, 2);
        var (grunt, player, terms) = (arbiter.SpawnAgent(0), arbiter.AddPool(Calls.OnTheSpot(1)), ct_default_terms());
        ushort recover = arbiter.AddCooldownFromEnd(ct_scope.CT_SCOPE_PERSONAL, 2, 2);
        double? Left() => arbiter.TryGetCooldownLeft(grunt, recover, out double seconds) ? seconds : null;
        terms.SetCooldowns(recover);
        arbiter.Request(grunt, player, Arbiter.Prepare(1, terms));
        arbiter.Tick(1);
        Check.Equal(Left(), CT_FOREVER);
        arbiter.Release(grunt, player);
        arbiter.Tick(0);
        Check.Equal(Left(), 2);
        arbiter.SetCooldownLeft(grunt, recover, 5);
        Check.Equal(Left(), 5);
        arbiter.RemoveCooldown(recover);
        Check.Equal(Left(), null);
    }
}
