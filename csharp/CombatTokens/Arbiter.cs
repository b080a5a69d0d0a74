// The arbiter's memory, and the calls that must run alone.

using System;
using System.Runtime.InteropServices;
using static CombatTokens.CombatTokensException;
using static CombatTokens.Native;

namespace CombatTokens
{
    /// <summary>Decides who may act. Each method is the C function of the same name, and times are seconds.</summary>
    /// <remarks>
    /// Its memory is outside the managed heap, and only <see cref="Dispose"/> frees it. Methods that say "any thread"
    /// may run at once, and answer with a code. The rest must run alone, and throw <see cref="CombatTokensException"/>.
    /// </remarks>
    public sealed unsafe partial class Arbiter : IDisposable
    {
        IntPtr memory;
        ct_arbiter* arbiter;
        readonly nuint blockSize;
        readonly int squadCount;

        /// <summary>With room for agent indices below <paramref name="agents"/>. Cooldowns count as pools.</summary>
        public Arbiter(int agents, int pools, int lanes = 3, int squads = 0)
        {
            if (squads < 0) throw new ArgumentOutOfRangeException(nameof(squads));
            var sizes = new ct_sizes { agents = (nuint)agents, pools = (nuint)pools, lanes = (nuint)lanes };
            ct_layout layout;
            ThrowUnlessOk(ct_get_layout(sizes, &layout));
            // .NET Standard has no aligned allocation.
            nint bytes = checked((nint)(layout.align + layout.size) + (nint)squads * sizeof(ct_squad));
            memory = Marshal.AllocHGlobal(bytes);
            byte* block = (byte*)memory + (layout.align - (nuint)(nint)memory % layout.align);
            fixed (ct_arbiter** made = &arbiter) ThrowUnlessOk(ct_init(block, layout.size, sizes, made));
            (blockSize, squadCount) = (layout.size, squads);
            new Span<ct_squad>(Squads, squads).Clear();
        }

        /// <summary>
        /// For the functions of <see cref="Native"/>, and for jobs that cannot hold a managed object.
        /// </summary>
        public ct_arbiter* C => arbiter != null ? arbiter : throw new ObjectDisposedException(nameof(Arbiter));

        /// <summary>They follow the arbiter's block.</summary>
        internal ct_squad* Squads => (ct_squad*)((byte*)C + blockSize);

        public void Dispose()
        {
            arbiter = null;
            Marshal.FreeHGlobal(memory);
            memory = IntPtr.Zero;
        }

        /// <summary>Ends a frame: takes in the calls, expires what is due, then grants.</summary>
        public void Tick(double seconds) => ThrowUnlessOk(ct_tick(C, seconds));

        /// <summary>Adds an agent at the lowest free index, and keeps a key with it, such as an instance id.</summary>
        public Agent SpawnAgent(ulong key)
        {
            ct_agent agent;
            ThrowUnlessOk(ct_spawn_agent(C, key, &agent));
            return new Agent(agent);
        }

        public void SetKey(Agent agent, ulong key) => ThrowUnlessOk(ct_set_key(C, agent.C, key));
        public void AddAgent(Agent agent) => ThrowUnlessOk(ct_add_agent(C, agent.C));

        /// <summary>
        /// Ends all of the agent's claims. False if there is no such agent, as when it died before it was destroyed.
        /// </summary>
        public bool RemoveAgent(Agent agent) => ct_remove_agent(C, agent.C) == ct_code.CT_OK;

        /// <summary>
        /// Converts terms once, for each kind of enemy. Start them from <see cref="ct_default_terms"/>.
        /// </summary>
        public static ct_prepared Prepare(ushort cost, ct_terms terms)
        {
            ct_prepared prepared;
            ThrowUnlessOk(ct_prepare(cost, &terms, &prepared));
            return prepared;
        }

        /// <summary>The whole fight, in a new array. Save each squad at the same moment.</summary>
        public byte[] Save()
        {
            nuint size;
            ct_save(C, null, 0, &size);
            var bytes = new byte[size];
            fixed (byte* first = bytes) ThrowUnlessOk(ct_save(C, first, size, &size));
            return bytes;
        }

        public void Restore(ReadOnlySpan<byte> bytes)
        {
            fixed (byte* first = bytes) ThrowUnlessOk(ct_restore(C, first, (nuint)bytes.Length, null));
        }

        public ulong GetStateHash()
        {
            ulong hash;
            ThrowUnlessOk(ct_get_state_hash(C, &hash));
            return hash;
        }

        /// <summary>
        /// One of the squads that the constructor made room for. It needs <see cref="Squad.Init"/>. Any thread.
        /// </summary>
        public Squad GetSquad(int index) => (uint)index < (uint)squadCount
            ? new Squad(this, index)
            : throw new ArgumentOutOfRangeException(nameof(index));
    }
}
