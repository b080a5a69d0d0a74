// Names for agents and pools, which cannot be mixed up with each other or with numbers.

using System;

namespace CombatTokens
{
    /// <summary>
    /// An enemy: from <see cref="Arbiter.SpawnAgent"/>, or named by the engine's own index and generation.
    /// </summary>
    public readonly struct Agent : IEquatable<Agent>
    {
        /// <summary>For the functions of <see cref="Native"/>.</summary>
        public readonly ct_agent C;

        public Agent(uint index, uint generation) => C = new ct_agent { index = index, generation = generation };
        public Agent(ct_agent agent) => C = agent;

        public uint Index => C.index;
        public uint Generation => C.generation;

        public bool Equals(Agent other) => Index == other.Index && Generation == other.Generation;
        public override bool Equals(object other) => other is Agent agent && Equals(agent);
        public override int GetHashCode() => HashCode.Combine(Index, Generation);
        public override string ToString() => $"agent {Index}, generation {Generation}";
        public static bool operator ==(Agent left, Agent right) => left.Equals(right);
        public static bool operator !=(Agent left, Agent right) => !left.Equals(right);
    }

    /// <summary>A supply of tickets. The default names none, and a handle is dead once its pool is removed.</summary>
    public readonly struct Pool : IEquatable<Pool>
    {
        /// <summary>For the functions of <see cref="Native"/>, and for saved games.</summary>
        public readonly ulong C;

        public Pool(ulong pool) => C = pool;

        public bool Equals(Pool other) => C == other.C;
        public override bool Equals(object other) => other is Pool pool && Equals(pool);
        public override int GetHashCode() => C.GetHashCode();
        public override string ToString() => $"pool {C:X}";
        public static bool operator ==(Pool left, Pool right) => left.Equals(right);
        public static bool operator !=(Pool left, Pool right) => !left.Equals(right);
    }

    /// <summary>One who asks in a batch. It is laid out as <see cref="ct_plain_ask"/>.</summary>
    public readonly struct Asker
    {
        public readonly Agent Agent;
        public readonly Pool Pool;

        public Asker(Agent agent, Pool pool) => (Agent, Pool) = (agent, pool);
    }
}
