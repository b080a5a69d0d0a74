// Pools, cooldowns, and the director's dials.

using static CombatTokens.CombatTokensException;
using static CombatTokens.Native;

namespace CombatTokens
{
    public sealed unsafe partial class Arbiter
    {
        /// <summary>Start the rules from <see cref="ct_default_rules"/>.</summary>
        public Pool AddPool(ct_rules rules)
        {
            ulong pool;
            ThrowUnlessOk(ct_add_pool(C, &rules, &pool));
            return new Pool(pool);
        }

        /// <summary>A grant draws on a pool and all above it, or on none.</summary>
        public Pool AddChild(Pool parent, ct_rules rules)
        {
            ulong pool;
            ThrowUnlessOk(ct_add_child(C, parent.C, &rules, &pool));
            return new Pool(pool);
        }

        /// <summary>
        /// A pool below two others of one tree, for limits that cross. It inherits from the first, and waits in that line.
        /// </summary>
        public Pool AddCrossing(Pool parent, Pool second, ct_rules rules)
        {
            ulong pool;
            ThrowUnlessOk(ct_add_crossing(C, parent.C, second.C, &rules, &pool));
            return new Pool(pool);
        }

        /// <summary>Under another parent, or with <c>default</c> under none. No ticket or place in line is lost.</summary>
        public void MovePool(Pool pool, Pool parent) => ThrowUnlessOk(ct_move_pool(C, pool.C, parent.C));

        /// <summary>Moves the first pool's tickets and waiters to the second, and removes the first.</summary>
        public void MergePools(Pool from, Pool into) => ThrowUnlessOk(ct_merge_pools(C, from.C, into.C));

        /// <summary>The pool goes when its owner does.</summary>
        public void SetOwner(Pool pool, Agent owner) => ThrowUnlessOk(ct_set_owner(C, pool.C, owner.C));

        public void RemovePool(Pool pool) => ThrowUnlessOk(ct_remove_pool(C, pool.C));
        public void SetRules(Pool pool, ct_rules rules) => ThrowUnlessOk(ct_set_rules(C, pool.C, &rules));
        public void SetCapacity(Pool pool, ushort capacity) => ThrowUnlessOk(ct_set_capacity(C, pool.C, capacity));
        public void Shut(Pool pool, double seconds) => ThrowUnlessOk(ct_shut(C, pool.C, seconds));
        public void Reopen(Pool pool) => ThrowUnlessOk(ct_reopen(C, pool.C));

        /// <summary>Ends every wait and offer in and below the pool, as for a cutscene. Tickets stand.</summary>
        public void ClearLine(Pool pool) => ThrowUnlessOk(ct_clear_line(C, pool.C));

        /// <summary>Seeds the draws from ranges of gaps and cooldowns, and for shuffles.</summary>
        public void SetSeed(ulong seed) => ThrowUnlessOk(ct_set_seed(C, seed));

        /// <summary>Below its minimum, not shut, and with nobody in line. False for a dead pool. Any thread.</summary>
        public bool IsShort(Pool pool)
        {
            bool isShort;
            return ct_is_short(C, pool.C, &isShort) == ct_code.CT_OK && isShort;
        }

        /// <summary>For <see cref="ct_terms.SetCooldowns"/>. Each start draws a length from the range.</summary>
        public ushort AddCooldown(ct_scope scope, double min, double max)
        {
            ushort cooldown;
            ThrowUnlessOk(ct_add_cooldown(C, (uint)scope, new ct_delay { min = min, max = max }, &cooldown));
            return cooldown;
        }

        /// <summary>One that starts when the ticket that names it ends, and that nobody can have until then.</summary>
        public ushort AddCooldownFromEnd(ct_scope scope, double min, double max)
        {
            ushort cooldown;
            ThrowUnlessOk(ct_add_cooldown_from_end(C, (uint)scope, new ct_delay { min = min, max = max }, &cooldown));
            return cooldown;
        }

        /// <summary>It is <see cref="CT_FOREVER"/> while the cooldown waits for its ticket to end. Any thread.</summary>
        public bool TryGetCooldownLeft(Agent agent, ushort cooldown, out double seconds)
        {
            seconds = 0;
            fixed (double* left = &seconds) return ct_get_cooldown_left(C, agent.C, cooldown, left) == ct_code.CT_OK;
        }

        /// <summary>For this agent or, if the cooldown is shared, for all. Zero ends it.</summary>
        public void SetCooldownLeft(Agent agent, ushort cooldown, double seconds) =>
            ThrowUnlessOk(ct_set_cooldown_left(C, agent.C, cooldown, seconds));

        /// <summary>A later cooldown may get its number, so drop that, and the terms that name it.</summary>
        public void RemoveCooldown(ushort cooldown) => ThrowUnlessOk(ct_remove_cooldown(C, cooldown));
    }
}
