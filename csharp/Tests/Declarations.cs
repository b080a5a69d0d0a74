using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;

/// <summary>Holds the generated declarations to the C header, with a C++ compiler as the judge.</summary>
static unsafe class Declarations
{
    static readonly Type[] Types = [.. typeof(Native).Assembly.GetTypes().Where(type => type.Name.StartsWith("ct_"))];
    static readonly Type[] Structs =
        [.. Types.Where(type => type.IsValueType && !type.IsEnum && type != typeof(ct_arbiter))];
    static readonly FieldInfo[] Constants =
        [.. Types.Where(type => type.IsEnum).Append(typeof(Native))
            .SelectMany(type => type.GetFields()).Where(field => field.IsLiteral)];

    public static void MatchTheHeader(string header)
    {
        string text = File.ReadAllText(header);
        void HasAll(IEnumerable<MemberInfo> ours, string pattern) => Check.Same(
            ours.Select(member => member.Name).Order(),
            [.. Regex.Matches(text, pattern, RegexOptions.Multiline).Select(match => match.Groups[1].Value).Order()]);

        HasAll(Structs, @"^typedef struct .*?(ct_\w+) \{");
        HasAll(Constants, @"^(?:#define |    )(CT_\w+)[ ,]");
        HasAll(typeof(Native).GetMethods().Where(method => method.IsStatic), @"^\w[^(\n]*\b(ct_\w+)\(");
        Marshal.PrelinkAll(typeof(Native));

        string[] options = ["-std=c++17", "-fsyntax-only", "-include", header, "-xc++", "-"];
        using var compiler = Process.Start(new ProcessStartInfo("c++", options) { RedirectStandardInput = true })!;
        foreach (string fact in Facts()) compiler.StandardInput.WriteLine($"static_assert({fact});");
        compiler.StandardInput.Close();
        compiler.WaitForExit();
        Check.Equal(compiler.ExitCode, 0);
    }

    /// <summary>Each size, offset and value as .NET has it, in C++.</summary>
    static IEnumerable<string> Facts()
    {
        foreach (Type type in Structs)
        {
            // A struct is passed by pointer as it lies in memory, and by value as it is marshalled.
            yield return $"sizeof({type.Name}) == {SizeOf(type)} && sizeof({type.Name}) == {Marshal.SizeOf(type)}";
            foreach (FieldInfo field in type.GetFields())
            {
                string name = Regex.Replace(field.Name, @"_(\d+)$", "[$1]");
                yield return $"offsetof({type.Name}, {name}) == {Marshal.OffsetOf(type, field.Name)}";
                yield return $"sizeof({type.Name}{{}}.{name}) == {SizeOf(field.FieldType)}";
            }
        }
        foreach (FieldInfo constant in Constants) yield return $"{constant.Name} == {constant.GetRawConstantValue()}";
    }

    static int SizeOf(Type type) => type.IsPointer
        ? sizeof(void*)
        : (int)typeof(Unsafe).GetMethod("SizeOf")!.MakeGenericMethod(type).Invoke(null, null)!;

    public static void BatchItemsAreLaidOutAsTheirCStructs()
    {
        using var arbiter = new Arbiter(1, 1, squads: 2);
        var (plain, member) = (new Asker(new(1, 2), new(3)), new SquadAsker(arbiter.GetSquad(1), new(4, 5)));
        Check.Equal((sizeof(Asker), sizeof(SquadAsker)), (sizeof(ct_plain_ask), sizeof(ct_squad_ask)));
        Check.Equal(*(ct_plain_ask*)&plain, new ct_plain_ask { agent = new Agent(1, 2).C, pool = 3 });
        ct_squad_ask seen = *(ct_squad_ask*)&member;
        Check.Equal(((nint)seen.squad, new Agent(seen.member)), ((nint)arbiter.GetSquad(1).C, new(4, 5)));
    }
}
