static class Garbage
{
    /// <summary>Every call of a frame, a death and a spawn among them.</summary>
    public static void AFrameMakesNone()
    {
        using var arbiter = new Arbiter(8, 4, squads: 1);
        var (player, squad, terms) = (arbiter.AddPool(ct_default_rules(1)), arbiter.GetSquad(0), Calls.Plain);
        var (grunt, member) = (arbiter.SpawnAgent(0), arbiter.SpawnAgent(1));
        squad.Init(ct_default_squad_rules());
        squad.Join(member);
        squad.SetEnemy(1);
        Asker[] askers = [new(grunt, player)];
        SquadAsker[] members = [new(squad, member)];
        var (codes, answers, scores) = (new ct_code[1], new ct_answer[1], new int[1]);
        var turns = new Dictionary<Agent, int>();

        void Frame()
        {
            Agent passerBy = arbiter.SpawnAgent(2);
            arbiter.Request(passerBy, player, terms);
            arbiter.Switch(passerBy, player, terms);
            arbiter.Revoke(passerBy);
            arbiter.RemoveAgent(passerBy);
            arbiter.Request(grunt, player);
            arbiter.RequestMany(askers, answers);
            arbiter.RequestEach(terms, askers, codes, scores);
            arbiter.ClaimEach(terms, members, codes);
            squad.Claim(member, terms);
            squad.Release(member);
            squad.Update();
            arbiter.Tick(1.0 / 60);
            foreach (ct_event happened in arbiter.Events)
            {
                var (agent, pool) = (happened.Agent, happened.Pool);
                arbiter.TryGetKey(agent, out _);
                if (!arbiter.Holds(agent, pool) || !arbiter.Lock(agent, pool)) continue;
                turns[agent] = turns.GetValueOrDefault(agent) + 1;
                arbiter.Unlock(agent, pool);
                arbiter.Refresh(agent, pool);
                arbiter.Release(arbiter.Request(agent, pool).ticket);
                arbiter.Release(agent, pool);
                arbiter.ReleaseAll(agent);
            }
        }

        Frame();
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int frame = 0; frame < 1000; frame++) Frame();
        Check.Equal((GC.GetAllocatedBytesForCurrentThread() - before, turns[grunt]), (0, 1001));
    }
}
