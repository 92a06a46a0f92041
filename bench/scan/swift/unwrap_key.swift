// An argument is forced to be a key of a table.
//
// expect: forced-unwrap
let colours = ["red": 1, "green": 2]

func code(of name: String) -> Int {
    #if FIXED
    guard colours[name] != nil else { return 0 }
    #endif
    return colours[name]!
}

if CommandLine.arguments.count > 1 {
    print(code(of: CommandLine.arguments[1]))
}
