// An argument is forced to be the name of a case.
//
// expect: forced-unwrap
enum Action: String {
    case start, stop, status
}

struct Invocation {
    let action: Action

    init(_ arguments: [String]) {
        let word = arguments.count > 1 ? arguments[1].lowercased() : "status"
        #if FIXED
        action = Action(rawValue: word) ?? .status
        #else
        action = Action(rawValue: word)!
        #endif
    }
}

print(Invocation(CommandLine.arguments).action)
