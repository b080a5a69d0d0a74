/// <summary>That each method passes on what it is given, and brings back what C answers.</summary>
static class Calls
{
    public static readonly ct_prepared Plain = Arbiter.Prepare(1, ct_default_terms());

    public static ct_rules OnTheSpot(ushort capacity) =>
        ct_default_rules(capacity) with { grant = (uint)ct_grant.CT_GRANT_SPOT_OR_REFUSE, reissue = 0 };

    public static void TermsReachTheArbiter()
    {
        using var arbiter = new Arbiter(1, 4);
        var (grunt, player, terms) = (arbiter.SpawnAgent(0), arbiter.AddPool(OnTheSpot(9)), ct_default_terms());
        ushort Cooldown() => arbiter.AddCooldown(ct_scope.CT_SCOPE_PERSONAL, 5, 5);
        terms.SetCooldowns(Cooldown());
        terms.fallbacks_0.SetCooldowns(0, Cooldown());
        terms.fallbacks_1.SetCooldowns(0, 0, Cooldown());
        (terms.fallback_count, terms.fallbacks_0.cost, terms.fallbacks_1.cost, terms.fallbacks_2.cost) = (3, 4, 3, 2);
        ct_prepared moves = Arbiter.Prepare(5, terms);
        Check.Equal(arbiter.Request(grunt, player, moves, ready: false).code, CT_REFUSED_NOT_READY);
        Check.Equal(arbiter.Request(grunt, player, ready: false).code, CT_REFUSED_NOT_READY);
        foreach (var expected in new[] { (0, 5), (1, 4), (2, 3), (3, 2) })
        {
            ct_ticket ticket = arbiter.Request(grunt, player, moves).ticket;
            Check.Equal((ticket.choice, ticket.cost), expected);
            arbiter.Release(grunt, player);
        }
    }

    public static void EventsComeOnceEachAndNameKeys()
    {
        foreach (int count in new[] { 0, 1, 31, 32, 33, 64, 100 })
        {
            using var arbiter = new Arbiter(100, 1);
            Pool player = arbiter.AddPool(ct_default_rules(100));
            ulong[] keys = [.. Enumerable.Range(0, count).Select(at => ulong.MaxValue - (ulong)at)];
            foreach (ulong key in keys) arbiter.Request(arbiter.SpawnAgent(key), player);
            arbiter.Tick(0);
            var named = new List<ulong>();
            foreach (ct_event happened in arbiter.Events)
            {
                Check.Equal(happened.IsGrant, true);
                Check.Equal(happened.Pool, player);
                Check.Equal(arbiter.RemoveAgent(happened.Agent), true);
                if (arbiter.TryGetKey(happened.Agent, out ulong key)) named.Add(key);
            }
            Check.Same(named.OrderDescending(), keys);
        }
    }

    public static void ALateReleaseEndsNoLaterTurn()
    {
        using var arbiter = new Arbiter(1, 1);
        var (grunt, player) = (arbiter.SpawnAgent(0), arbiter.AddPool(OnTheSpot(1)));
        ct_ticket first = arbiter.Request(grunt, player).ticket;
        Check.Equal((arbiter.Release(first), arbiter.Request(grunt, player).IsHeld), (CT_OK, true));
        Check.Equal((arbiter.Release(first), arbiter.Holds(grunt, player)), (CT_REFUSED_NO_CLAIM, true));
    }

    public static void EachCallHasItsEffect()
    {
        using var arbiter = new Arbiter(8, 4);
        var (meek, bold, target) = (arbiter.SpawnAgent(0), arbiter.SpawnAgent(0), new Agent(7, 3));
        Pool level = arbiter.AddPool(ct_default_rules(1) with { lease = 1 }), other = arbiter.AddPool(OnTheSpot(1));
        Pool player = arbiter.AddChild(level, ct_default_rules(5));
        arbiter.RequestEach(Plain, [new(meek, player), new(bold, player)], new ct_code[2], [0, 900]);
        arbiter.Tick(0);
        Check.Equal((arbiter.Lock(meek, player), arbiter.Lock(bold, player)), (false, true));
        Check.Equal(arbiter.Explain(bold), "");
        Check.Equal(arbiter.Explain(meek).EndsWith('\0'), false);
        Check.Equal(arbiter.Explain(meek).Length > 9, true);
        Check.Equal(arbiter.Switch(bold, other, Plain).code, CT_REFUSED_LOCKED);
        Check.Equal(arbiter.Unlock(bold, player), CT_OK);
        for (int frame = 0; frame < 3; frame++)
        {
            Check.Equal(arbiter.Refresh(bold, player), CT_OK);
            arbiter.Tick(0.9);
        }
        Check.Equal(arbiter.Switch(bold, other, Plain).IsHeld, true);
        Check.Equal(arbiter.Revoke(bold), CT_OK);
        Check.Equal(arbiter.Holds(bold, other), false);
        Check.Equal((arbiter.ReleaseAll(meek), arbiter.Release(meek, player)), (CT_OK, CT_REFUSED_NO_CLAIM));

        arbiter.Shut(other, 1);
        Check.Equal(arbiter.Request(meek, other).code, CT_REFUSED_SHUT);
        arbiter.SetCapacity(other, 0);
        arbiter.Tick(1);
        Check.Equal(arbiter.Request(meek, other).code, CT_REFUSED_FULL);
        arbiter.SetRules(other, OnTheSpot(1));
        Check.Equal(arbiter.Request(meek, other).code, CT_OK);

        arbiter.AddAgent(target);
        arbiter.SetOwner(player, target);
        Check.Equal((arbiter.RemoveAgent(target), arbiter.RemoveAgent(target)), (true, false));
        arbiter.RemovePool(other);
        arbiter.Tick(0);
        Check.Same(
            [arbiter.Request(bold, player).code, arbiter.Request(bold, other).code],
            CT_ERROR_UNKNOWN_POOL, CT_ERROR_UNKNOWN_POOL);
    }

    public static void ASavedFightGoesOnWithItsSquad()
    {
        using Arbiter saved = new(3, 2, squads: 2), loaded = new(8, 8, squads: 1);
        var (before, after) = (saved.GetSquad(1), loaded.GetSquad(0));
        Agent[] grunts = [saved.SpawnAgent(0), saved.SpawnAgent(1), saved.SpawnAgent(2)];
        ct_prepared engage = Arbiter.Prepare(1, ct_default_terms() with { slots = CT_SLOTS_GRUNT_ENGAGE });
        before.Init(ct_default_squad_rules());
        Array.ForEach(grunts, before.Join);
        before.SetEnemy(1);
        var codes = new ct_code[3];
        saved.ClaimEach(engage, grunts.Select(grunt => new SquadAsker(before, grunt)).ToArray(), codes);
        Check.Same(codes, CT_OK, CT_OK, CT_REFUSED_SLOTS_TAKEN);

        after.Init(ct_default_squad_rules());
        loaded.Restore(saved.Save());
        after.Restore(before.Save());
        Check.Equal(loaded.GetStateHash(), saved.GetStateHash());
        loaded.SetKey(grunts[0], 9);
        Check.Equal(loaded.TryGetKey(grunts[0], out ulong key), true);
        Check.Equal(key, 9ul);
        Check.Equal(loaded.GetStateHash() == saved.GetStateHash(), false);
        Check.Equal(after.Claim(grunts[2], engage).IsHeld, false);
        Check.Equal(after.Release(grunts[0]), CT_OK);
        Check.Equal(after.Claim(grunts[2], engage).IsHeld, true);
        after.Leave(grunts[2]);
        after.ClearEnemy();
        Check.Same(
            grunts[1..].Select(grunt => after.Claim(grunt, engage).code),
            CT_REFUSED_NOT_READY, CT_ERROR_UNKNOWN_AGENT);

        // Its old pool would otherwise take one of the arbiter's two.
        before.Init(ct_default_squad_rules());
        saved.AddChild(saved.AddPool(ct_default_rules(1)), ct_default_rules(1));
    }

    public static void ThreadsNeverPassTheCap()
    {
        using var arbiter = new Arbiter(2000, 1);
        Pool player = arbiter.AddPool(OnTheSpot(7));
        Agent[] agents = [.. Enumerable.Range(0, 2000).Select(_ => arbiter.SpawnAgent(0))];
        var inParallel = agents.AsParallel().WithDegreeOfParallelism(4);
        Check.Equal(inParallel.Count(agent => arbiter.Request(agent, player).IsHeld), 7);
    }

    public static void BadInputIsRefused()
    {
        var arbiter = new Arbiter(1, 1, squads: 1);
        var (grunt, player, squad) = (arbiter.SpawnAgent(0), arbiter.AddPool(OnTheSpot(1)), arbiter.GetSquad(0));
        void Refuses(ct_code code, Action call) => Check.Equal(Check.Throws<CombatTokensException>(call).Code, code);
        Refuses(CT_ERROR_BAD_SIZES, () => new Arbiter(-1, 1));
        Refuses(CT_ERROR_BAD_TIME, () => arbiter.Tick(double.NaN));
        Refuses(CT_ERROR_AGENT_TABLE_FULL, () => arbiter.SpawnAgent(0));
        Refuses(CT_ERROR_NOT_INITIALISED, () => arbiter.AddPool(default));
        Refuses(CT_ERROR_NOT_INITIALISED, () => squad.Update());
        Refuses(CT_ERROR_SNAPSHOT_TRUNCATED, () => arbiter.Restore([]));
        Check.Equal(arbiter.Request(default, player).code, CT_ERROR_UNKNOWN_AGENT);
        Check.Equal(default(ct_status).IsHeld, false);
        Check.Equal(arbiter.Explain(default), "CT_ERROR_UNKNOWN_AGENT");

        Asker[] two = [new(grunt, player), new(grunt, player)];
        Check.Throws<ArgumentException>(() => arbiter.RequestMany(two, new ct_answer[1]));
        Check.Throws<ArgumentException>(() => arbiter.RequestEach(Plain, two, new ct_code[1]));
        Check.Throws<ArgumentException>(() => arbiter.RequestEach(Plain, two, new ct_code[2], [1]));
        Check.Throws<ArgumentException>(() => arbiter.ClaimEach(Plain, new SquadAsker[1], []));
        Check.Throws<ArgumentOutOfRangeException>(() => arbiter.GetSquad(1));

        arbiter.Dispose();
        arbiter.Dispose();
        Check.Throws<ObjectDisposedException>(() => arbiter.Request(grunt, player));
        Check.Throws<ObjectDisposedException>(() => squad.Save());
    }
}
