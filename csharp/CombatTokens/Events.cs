namespace CombatTokens
{
    /// <summary>
    /// The last tick's events. It reads them a few at a time, into itself, so a loop allocates nothing.
    /// </summary>
    public unsafe ref struct Events
    {
        const int Words = 96;

        readonly Arbiter arbiter;
        fixed ulong buffer[Words];
        nuint skipped, count, at;
        bool isLastPart;

        internal Events(Arbiter arbiter) : this() => this.arbiter = arbiter;

        public Events GetEnumerator() => this;

        public ct_event Current { get; private set; }

        public bool MoveNext()
        {
            fixed (ulong* words = buffer)
            {
                var events = (ct_event*)words;
                if (at == count && !isLastPart)
                {
                    nuint read = 0, room = (nuint)(Words * sizeof(ulong) / sizeof(ct_event));
                    skipped += count;
                    isLastPart = Native.ct_list_events(arbiter.C, skipped, events, room, &read) != ct_code.CT_MORE;
                    (at, count) = (0, read);
                }
                if (at == count) return false;
                Current = events[at++];
                return true;
            }
        }
    }
}
