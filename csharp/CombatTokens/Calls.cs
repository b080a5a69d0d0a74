// What enemies call in a frame, from any thread.

using System;
using System.Runtime.CompilerServices;
using System.Text;
using static CombatTokens.CombatTokensException;
using static CombatTokens.Native;

namespace CombatTokens
{
    public sealed unsafe partial class Arbiter
    {
        /// <summary>Asks for a ticket, or takes an offer. Asking again keeps the agent's place. Any thread.</summary>
        public ct_status Request(Agent agent, Pool pool, ushort cost = 1, int priority = 0, bool ready = true)
        {
            if (!ready) return Send(Ask(agent, pool, cost, null, priority, ready));
            ct_status status;
            ct_request_plain(C, agent.C, pool.C, cost, priority, &status);
            return status;
        }

        /// <summary>The same, on terms from <see cref="Prepare"/>. Any thread.</summary>
        public ct_status Request(Agent agent, Pool pool, in ct_prepared terms, int priority = 0, bool ready = true)
        {
            fixed (ct_prepared* pinned = &terms) return Send(Ask(agent, pool, 0, pinned, priority, ready));
        }

        /// <summary>
        /// A request that may change the pool or the terms, as for a new target or a combo. Any thread.
        /// </summary>
        public ct_status Switch(Agent agent, Pool pool, in ct_prepared terms, int priority = 0, bool ready = true)
        {
            fixed (ct_prepared* pinned = &terms) return Send(Ask(agent, pool, 0, pinned, priority, ready), true);
        }

        /// <summary>Whether the agent may act. If it has an offer, this takes it. Any thread.</summary>
        public bool Holds(Agent agent, Pool pool) => ct_holds(C, On(agent, pool));

        /// <summary>
        /// Mid-swing: the ticket cannot be stolen. If this is false, the swing must not start. Any thread.
        /// </summary>
        public bool Lock(Agent agent, Pool pool) => ct_lock(C, On(agent, pool)) == ct_code.CT_OK;

        /// <summary>Any thread.</summary>
        public ct_code Unlock(Agent agent, Pool pool) => ct_unlock(C, On(agent, pool));

        /// <summary>Starts the lease again. Any thread.</summary>
        public ct_code Refresh(Agent agent, Pool pool) => ct_refresh(C, On(agent, pool));

        /// <summary>Gives a ticket back, or leaves the line. Any thread.</summary>
        public ct_code Release(Agent agent, Pool pool) => ct_release(C, On(agent, pool));

        /// <summary>
        /// Releases that grant and no later one, so it may come late, as from an animation event. Any thread.
        /// </summary>
        public ct_code Release(ct_ticket ticket) => ct_release(C, ct_of_ticket(ticket));

        /// <summary>A change of plan. Any thread.</summary>
        public ct_code ReleaseAll(Agent agent) => ct_release_all(C, agent.C);

        /// <summary>Staggered: the agent's attack ends now. Any thread.</summary>
        public ct_code Revoke(Agent agent) => ct_revoke(C, agent.C);

        /// <summary>What the last tick did, for <c>foreach</c>. The next tick replaces them. Any thread.</summary>
        public Events Events => new Events(this);

        /// <summary>
        /// The key of an agent from <see cref="SpawnAgent"/>, even a removed one that an event names. Any thread.
        /// </summary>
        public bool TryGetKey(Agent agent, out ulong key)
        {
            key = 0;
            fixed (ulong* found = &key) return ct_get_key(C, agent.C, found) == ct_code.CT_OK;
        }

        /// <summary>
        /// Why the agent is not attacking, as a new string. It is empty if it has a ticket. Any thread.
        /// </summary>
        public string Explain(Agent agent, byte lane = CT_LANE_ATTACK)
        {
            const int Room = 512;
            byte* text = stackalloc byte[Room];
            nuint size;
            ct_code code = ct_write_explanation(C, agent.C, lane, text, Room, &size);
            if (code > ct_code.CT_MORE) return code.ToString();
            return Encoding.UTF8.GetString(text, Math.Min((int)size, Room) - 1);
        }

        /// <summary>
        /// Makes each request in order, and returns the part of <paramref name="answers"/> that it filled: one for each
        /// asker but those that just go on waiting. It is the fastest way for waiters to poll. Any thread.
        /// </summary>
        public Span<ct_answer> RequestMany(ReadOnlySpan<Asker> askers, Span<ct_answer> answers, ushort cost = 1)
        {
            NeedRoom(askers.Length, answers.Length, nameof(answers));
            nuint answered, count = (nuint)askers.Length;
            fixed (Asker* asks = askers)
            fixed (ct_answer* first = answers)
            {
                ThrowUnlessOk(ct_request_many_plain(C, (ct_plain_ask*)asks, count, cost, first, &answered));
            }
            return answers.Slice(0, (int)answered);
        }

        /// <summary>
        /// Makes each request in order, with a priority for each or for none, and writes a code for each. Any thread.
        /// </summary>
        public void RequestEach(
            in ct_prepared terms, ReadOnlySpan<Asker> askers, Span<ct_code> codes,
            ReadOnlySpan<int> priorities = default)
        {
            NeedRoom(askers.Length, codes, priorities);
            fixed (ct_prepared* pinned = &terms)
            fixed (Asker* asks = askers)
            fixed (int* scores = priorities)
            fixed (ct_code* first = codes)
            {
                ThrowUnlessOk(ct_request_each(C, pinned, (ct_plain_ask*)asks, scores, (nuint)askers.Length, first));
            }
        }

        /// <summary><see cref="RequestEach"/> for members of any of this arbiter's squads. Any thread.</summary>
        public void ClaimEach(
            in ct_prepared terms, ReadOnlySpan<SquadAsker> askers, Span<ct_code> codes,
            ReadOnlySpan<int> priorities = default)
        {
            NeedRoom(askers.Length, codes, priorities);
            fixed (ct_prepared* pinned = &terms)
            fixed (SquadAsker* asks = askers)
            fixed (int* scores = priorities)
            fixed (ct_code* first = codes)
            {
                ThrowUnlessOk(ct_squad_claim_each(C, pinned, (ct_squad_ask*)asks, scores, (nuint)askers.Length, first));
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        ct_status Send(ct_ask ask, bool switches = false)
        {
            ct_status status;
            _ = switches ? ct_switch(C, &ask, &status) : ct_request(C, &ask, &status);
            return status;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal static ct_ask Ask(Agent agent, Pool pool, ushort cost, ct_prepared* terms, int priority, bool ready) =>
            new ct_ask
            {
                agent = agent.C,
                pool = pool.C,
                cost = cost,
                prepared = terms,
                priority = priority,
                not_ready = ready ? 0u : 1u,
            };

        static ct_claim On(Agent agent, Pool pool) => new ct_claim { agent = agent.C, pool = pool.C };

        static void NeedRoom(int askers, Span<ct_code> codes, ReadOnlySpan<int> priorities)
        {
            NeedRoom(askers, codes.Length, nameof(codes));
            if (!priorities.IsEmpty) NeedRoom(askers, priorities.Length, nameof(priorities));
        }

        static void NeedRoom(int askers, int length, string name)
        {
            if (length < askers) throw new ArgumentException("It needs an element for each asker.", name);
        }
    }
}
