/// <summary>
/// The published ticket-scheduler experiment: five agents attack for 5 frames and recover for 3, over 1,000 frames.
/// </summary>
static class Published
{
    const int Frames = 1000, AttackFrames = 5, RecoveryFrames = 3;

    public static void TheTableIsReproduced()
    {
        Check.Same(Turns(2, [1, 1, 1, 1, 1]), 84, 83, 56, 56, 55);
        Check.Same(Turns(1, [1, 1, 1, 1, 1]), 34, 34, 33, 33, 33);
        Check.Same(Turns(4, [1, 1, 1, 3, 3]), 84, 83, 56, 56, 55);
    }

    static int[] Turns(ushort capacity, ushort[] costs)
    {
        using var arbiter = new Arbiter(costs.Length, pools: 1, lanes: 1);
        ct_rules queue = ct_default_rules(capacity);
        (queue.order, queue.look_ahead_waiters) = ((uint)ct_order.CT_ORDER_FIRST_COME, 0);
        Pool player = arbiter.AddPool(queue);
        Agent[] agents = [.. costs.Select(_ => arbiter.SpawnAgent(0))];
        var (turns, nextThink, attacking) = (new int[costs.Length], new int[costs.Length], new bool[costs.Length]);
        for (int frame = 0; frame < Frames; frame++)
        {
            for (int at = 0; at < agents.Length; at++)
            {
                if (frame < nextThink[at]) continue;
                if (attacking[at])
                {
                    Check.Equal(arbiter.Release(agents[at], player), CT_OK);
                    (attacking[at], nextThink[at]) = (false, frame + RecoveryFrames + 1);
                }
                else if (arbiter.Request(agents[at], player, costs[at]).IsHeld)
                {
                    (attacking[at], nextThink[at]) = (true, frame + AttackFrames);
                    turns[at]++;
                }
            }
            arbiter.Tick(1.0 / 60);
        }
        return turns;
    }
}
