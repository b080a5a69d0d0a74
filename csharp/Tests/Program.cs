// Runs each test, and fails if any throws. With no test framework, it needs no package. Usage: Tests HEADER

int failures = 0;
Action[] tests =
[
    () => Declarations.MatchTheHeader(args[0]),
    Declarations.BatchItemsAreLaidOutAsTheirCStructs,
    Published.TheTableIsReproduced,
    Calls.TermsReachTheArbiter,
    Calls.EventsComeOnceEachAndNameKeys,
    Calls.ALateReleaseEndsNoLaterTurn,
    Calls.EachCallHasItsEffect,
    Calls.ASavedFightGoesOnWithItsSquad,
    Calls.ThreadsNeverPassTheCap,
    Calls.BadInputIsRefused,
    FurtherRules.AFireballCrossesTwoLimitsAndFallsBackToAPunch,
    FurtherRules.AnUrgentAskUsesHeadroomAndTicketsOutlastAMerge,
    FurtherRules.MergedSquadsKeepTheirTicketsUnderOneCap,
    FurtherRules.ACooldownRunsFromTheEndAndCanBeSet,
    Garbage.AFrameMakesNone,
];
foreach (Action test in tests)
{
    try
    {
        test();
    }
    catch (Exception failure)
    {
        Console.Error.WriteLine(failure);
        failures++;
    }
}
Console.WriteLine($"{tests.Length - failures} of {tests.Length} tests passed");
return failures;

static class Check
{
    public static void Equal<T>(T found, T expected)
    {
        if (!EqualityComparer<T>.Default.Equals(found, expected)) throw new($"found {found}, expected {expected}");
    }

    public static void Same<T>(IEnumerable<T> found, params T[] expected) =>
        Equal(string.Join(' ', found), string.Join(' ', expected));

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T expected)
        {
            return expected;
        }
        throw new($"expected {typeof(T).Name}");
    }
}
