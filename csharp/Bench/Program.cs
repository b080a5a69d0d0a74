// C#'s two sides in the race against Rust that ffi/bench/race.h describes: batches, and single calls.

using System.Runtime.InteropServices;

unsafe
{
    var batched = new Side(Marshal.StringToCoTaskMemUTF8("C#, batched"), &Side.AskBatched);
    Side* sides = stackalloc[] { batched, new(Marshal.StringToCoTaskMemUTF8("C#, single"), &Side.AskSingly) };
    return race(sides, 2, args is [var rounds] ? uint.Parse(rounds) : 41) != 0 ? 0 : 1;

    [DllImport("combat_tokens_ffi_bench")]
    static extern byte race(Side* sides, nuint count, uint rounds);
}

/// <summary>As in race.h. Each entry point hands over to a <see cref="Fight"/>.</summary>
readonly unsafe struct Side(nint name, delegate* unmanaged<nint, void*, nint, uint, byte, int*, nint> ask)
{
    public readonly nint Name = name;
    public readonly void* StartCall = (delegate* unmanaged<Game, int, void*, nint>)&Start, AskCall = ask;
    public readonly void* ReleaseCall = (delegate* unmanaged<nint, void*, nint, void>)&Release;
    public readonly void* TickCall = (delegate* unmanaged<nint, void>)&Tick;
    public readonly void* EndCall = (delegate* unmanaged<nint, ulong>)&End;

    static readonly List<Fight> Fights = [];

    [UnmanagedCallersOnly]
    static nint Start(Game game, int agents, void* askers)
    {
        Fights.Add(new Fight(game, agents, askers));
        return Fights.Count - 1;
    }

    [UnmanagedCallersOnly]
    public static nint AskBatched(nint fight, void* askers, nint count, uint frame, byte held, int* positions) =>
        Fights[(int)fight].AskBatched(askers, (int)count, frame, held != 0, new(positions, (int)count));

    [UnmanagedCallersOnly]
    public static nint AskSingly(nint fight, void* askers, nint count, uint frame, byte held, int* positions) =>
        Fights[(int)fight].AskSingly(askers, (int)count, frame, held != 0, new(positions, (int)count));

    [UnmanagedCallersOnly]
    static void Release(nint fight, void* askers, nint count) => Fights[(int)fight].Release(askers, (int)count);

    [UnmanagedCallersOnly]
    static void Tick(nint fight) => Fights[(int)fight].Arbiter.Tick(1.0 / 60);

    [UnmanagedCallersOnly]
    static ulong End(nint fight)
    {
        using Arbiter arbiter = Fights[(int)fight].Arbiter;
        return arbiter.GetStateHash();
    }
}
