using System;
using static CombatTokens.CombatTokensException;
using static CombatTokens.Native;

namespace CombatTokens
{
    /// <summary>
    /// Half-Life's squad. It lives in its arbiter's memory, so copies of this handle are the same squad.
    /// </summary>
    public readonly unsafe struct Squad
    {
        readonly Arbiter arbiter;
        readonly int index;

        internal Squad(Arbiter arbiter, int index) => (this.arbiter, this.index) = (arbiter, index);

        /// <summary>For the functions of <see cref="Native"/>.</summary>
        public ct_squad* C => arbiter.Squads + index;

        /// <summary>
        /// Starts it with no members, from <see cref="ct_default_squad_rules"/>. One that was in use is disbanded.
        /// </summary>
        public void Init(ct_squad_rules rules)
        {
            ct_squad fresh;
            ThrowUnlessOk(ct_squad_init(&fresh, &rules));
            ct_squad_disband(arbiter.C, C); // refused if it is new
            *C = fresh;
        }

        public void Join(Agent agent) => ThrowUnlessOk(ct_squad_join(arbiter.C, C, agent.C));
        public void Leave(Agent member) => ThrowUnlessOk(ct_squad_leave(arbiter.C, C, member.C));

        /// <summary>Takes in the members of another of its arbiter's squads, with their tickets.</summary>
        public void Merge(Squad other)
        {
            if (other.arbiter != arbiter) throw new ArgumentException("It is another arbiter's.", nameof(other));
            ThrowUnlessOk(ct_squad_merge(arbiter.C, C, other.C));
        }

        /// <summary>Limits the whole squad, beside each enemy's cap. With <c>default</c>, nothing does.</summary>
        public void SetCap(Pool cap) => ThrowUnlessOk(ct_squad_set_cap(arbiter.C, C, cap.C));

        /// <summary>Catches up after members or caps were removed.</summary>
        public void Update() => ThrowUnlessOk(ct_squad_update(arbiter.C, C));

        /// <summary>Gives every member one enemy. The cap, if any, limits all who attack that enemy.</summary>
        public void SetEnemy(ulong id, Pool cap = default)
        {
            var enemy = new ct_enemy { id = id, cap = cap.C };
            ThrowUnlessOk(ct_squad_set_enemy(arbiter.C, C, &enemy));
        }

        public void ClearEnemy() => ThrowUnlessOk(ct_squad_set_enemy(arbiter.C, C, null));

        public byte[] Save()
        {
            nuint size;
            ct_squad_save(C, null, 0, &size);
            var bytes = new byte[size];
            fixed (byte* first = bytes) ThrowUnlessOk(ct_squad_save(C, first, size, &size));
            return bytes;
        }

        /// <summary>
        /// Rules are not saved, and <see cref="Init"/> changes the arbiter: call that before either is restored.
        /// </summary>
        public void Restore(ReadOnlySpan<byte> bytes)
        {
            fixed (byte* first = bytes) ThrowUnlessOk(ct_squad_restore(C, first, (nuint)bytes.Length));
        }

        /// <summary>
        /// Claims a slot against the member's enemy. Call it on each think while the plan lasts. Any thread.
        /// </summary>
        public ct_status Claim(Agent member, in ct_prepared terms, int priority = 0, bool ready = true)
        {
            fixed (ct_prepared* pinned = &terms)
            {
                ct_ask ask = Arbiter.Ask(member, default, 0, pinned, priority, ready);
                ct_status status;
                ct_squad_claim(arbiter.C, C, &ask, &status);
                return status;
            }
        }

        /// <summary>The member's plan has changed. Any thread.</summary>
        public ct_code Release(Agent member) => ct_squad_release(arbiter.C, C, member.C);
    }

    /// <summary>
    /// One who claims in <see cref="Arbiter.ClaimEach"/>. It points into its squad's arbiter, so drop it with that.
    /// It is laid out as <see cref="ct_squad_ask"/>.
    /// </summary>
    public readonly unsafe struct SquadAsker
    {
        readonly ct_squad* squad;
        public readonly Agent Member;

        public SquadAsker(Squad squad, Agent member)
        {
            this.squad = squad.C;
            Member = member;
        }
    }
}
