// Additions to the generated structs, so that a game needs no unsafe code to read or fill them.

using System;

namespace CombatTokens
{
    public partial struct ct_status
    {
        /// <summary>The agent may act.</summary>
        public readonly bool IsHeld => code == ct_code.CT_OK && ticket.pool != 0;

        /// <summary>The agent is in line.</summary>
        public readonly bool IsWaiting => code == ct_code.CT_WAITING;
    }

    public partial struct ct_ticket
    {
        /// <summary>The pool of the choice that was granted.</summary>
        public readonly Pool Pool => new Pool(pool);
    }

    public partial struct ct_event
    {
        public readonly Agent Agent => new Agent(agent);
        public readonly Pool Pool => new Pool(pool);

        /// <summary>
        /// An offer, which <see cref="Arbiter.Holds"/> takes. Otherwise <see cref="end"/> says what was lost.
        /// </summary>
        public readonly bool IsGrant => end == ct_end.CT_END_NONE;
    }

    public unsafe partial struct ct_terms
    {
        public void SetCooldowns(ushort first, ushort second = 0, ushort third = 0) =>
            (cooldowns[0], cooldowns[1], cooldowns[2]) = (first, second, third);
    }

    public unsafe partial struct ct_fallback
    {
        /// <summary>Another pool of the ask's tree to draw on. The default is the ask's own.</summary>
        public Pool Pool
        {
            readonly get => new Pool(pool);
            set => pool = value.C;
        }

        public void SetCooldowns(ushort first, ushort second = 0, ushort third = 0) =>
            (cooldowns[0], cooldowns[1], cooldowns[2]) = (first, second, third);
    }

    /// <summary>A call had bad input, and changed nothing.</summary>
    public sealed class CombatTokensException : Exception
    {
        public ct_code Code { get; }

        CombatTokensException(ct_code code) : base(code.ToString()) => Code = code;

        /// <summary>For the codes of the functions of <see cref="Native"/> too.</summary>
        public static void ThrowUnlessOk(ct_code code)
        {
            if (code != ct_code.CT_OK) throw new CombatTokensException(code);
        }
    }
}
