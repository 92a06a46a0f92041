// A second argument is taken for granted.
//
// expect: unchecked-index
#if FIXED
let needed = 3
#else
let needed = 2
#endif
if CommandLine.arguments.count >= needed {
    print(CommandLine.arguments[1], "to", CommandLine.arguments[2])
}
