using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

enum Game { Plain, Squad, Scored }

/// <summary>
/// One game, through the class. Askers are <see cref="SquadAsker"/>s in the squad game, and otherwise
/// <see cref="Asker"/>s.
/// </summary>
sealed unsafe class Fight
{
    const int Group = 5;

    public readonly Arbiter Arbiter;
    readonly Game game;
    readonly ct_prepared terms;
    readonly int[] scores;
    readonly ct_code[] codes;
    readonly ct_answer[] answers;

    public Fight(Game game, int agents, void* askers)
    {
        (this.game, scores, codes, answers) = (game, new int[agents], new ct_code[agents], new ct_answer[agents]);
        Arbiter = new Arbiter(agents, agents / Group + 1, lanes: 1, squads: agents / Group);
        for (uint index = 0; index < agents; index++) Arbiter.AddAgent(new(index, 1));
        terms = Arbiter.Prepare(1, game == Game.Squad ? AddSquads(new(askers, agents)) : AddPools(new(askers, agents)));
    }

    ct_terms AddPools(Span<Asker> askers)
    {
        var (rules, pool) = (ct_default_rules(2), default(Pool));
        if (game == Game.Scored) (rules.steal_margin, rules.steal_after) = (1500, 0.5);
        for (int index = 0; index < askers.Length; index++)
        {
            if (index % Group == 0) pool = Arbiter.AddPool(rules);
            askers[index] = new(new((uint)index, 1), pool);
        }
        return ct_default_terms();
    }

    ct_terms AddSquads(Span<SquadAsker> askers)
    {
        for (int index = 0; index < askers.Length; index++)
        {
            Squad squad = Arbiter.GetSquad(index / Group);
            askers[index] = new(squad, new((uint)index, 1));
            if (index % Group == 0) squad.Init(ct_default_squad_rules());
            squad.Join(askers[index].Member);
            if (index % Group == Group - 1) squad.SetEnemy(1);
        }
        ct_terms engageOrThrow = ct_default_terms() with { slots = CT_SLOTS_GRUNT_ENGAGE, fallback_count = 1 };
        engageOrThrow.fallbacks_0.slots = CT_SLOTS_GRUNT_GRENADE;
        engageOrThrow.fallbacks_0.SetCooldowns(Arbiter.AddCooldown(ct_scope.CT_SCOPE_PERSONAL, 6, 6));
        return engageOrThrow;
    }

    static int Score(Agent agent, uint frame)
    {
        int offset = (int)(((agent.Index * 2654435761u >> 20) + frame * 8) & 4095) - 2048;
        // .NET 8 would branch in `Math.Abs`, and the sign is not predictable.
        return (offset ^ offset >> 31) - (offset >> 31);
    }

    /// <summary>Four at a time, as C compilers do by themselves.</summary>
    void ScoreAll(Asker* asks, int count, uint frame)
    {
        var (shift, at) = (Vector128.Create(frame * 8), 0);
        for (; at + 4 <= count; at += 4, asks += 4)
        {
            var four =
                Vector128.Create(asks[0].Agent.Index, asks[1].Agent.Index, asks[2].Agent.Index, asks[3].Agent.Index);
            var phases = ((four * Vector128.Create(2654435761u) >> 20) + shift) & Vector128.Create(4095u);
            Vector128.Abs(phases.AsInt32() - Vector128.Create(2048)).CopyTo(scores, at);
        }
        for (; at < count; at++) scores[at] = Score(asks++->Agent, frame);
    }

    Squad SquadOf(Agent member) => Arbiter.GetSquad((int)(member.Index / Group));

    public int AskBatched(void* askers, int count, uint frame, bool held, Span<int> positions)
    {
        var asks = new ReadOnlySpan<Asker>(askers, count);
        int found = 0;
        if (game == Game.Plain) // only its waiters ask
        {
            foreach (ref ct_answer answer in Arbiter.RequestMany(asks, answers))
            {
                if (answer.status.IsHeld) positions[found++] = (int)answer.at;
            }
            return found;
        }
        if (game == Game.Squad)
        {
            Arbiter.ClaimEach(terms, new(askers, count), codes);
        }
        else
        {
            ScoreAll((Asker*)askers, count, frame);
            Arbiter.RequestEach(terms, asks, codes, scores);
        }
        ReadOnlySpan<byte> bytes = MemoryMarshal.AsBytes(codes.AsSpan(0, count));
        for (int at = 0; ; at++)
        {
            int ahead = held ? bytes[at..].IndexOf((byte)CT_OK) : bytes[at..].IndexOfAnyExcept((byte)CT_OK);
            if (ahead < 0) return found;
            positions[found++] = at += ahead;
        }
    }

    public int AskSingly(void* askers, int count, uint frame, bool held, Span<int> positions)
    {
        int found = 0;
        for (int at = 0; at < count; at++)
        {
            bool holds;
            if (game == Game.Squad)
            {
                Agent member = ((SquadAsker*)askers)[at].Member;
                holds = SquadOf(member).Claim(member, terms).IsHeld;
            }
            else
            {
                Asker asker = ((Asker*)askers)[at];
                int score = game == Game.Scored ? Score(asker.Agent, frame) : 0;
                holds = Arbiter.Request(asker.Agent, asker.Pool, priority: score).IsHeld;
            }
            if (holds == held) positions[found++] = at;
        }
        return found;
    }

    public void Release(void* askers, int count)
    {
        if (game == Game.Squad)
        {
            foreach (SquadAsker asker in new ReadOnlySpan<SquadAsker>(askers, count))
            {
                SquadOf(asker.Member).Release(asker.Member);
            }
        }
        else
        {
            foreach (Asker asker in new ReadOnlySpan<Asker>(askers, count)) Arbiter.Release(asker.Agent, asker.Pool);
        }
    }
}
