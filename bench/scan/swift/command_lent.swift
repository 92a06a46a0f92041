// A line is lent to C as a shell's script.
//
// expect: command-injection
import Glibc

func greet(_ name: String) {
    #if FIXED
    guard name.allSatisfy({ $0.isLetter }) else { return }
    #endif
    _ = ("echo " + name).withCString { system($0) }
}

greet(readLine() ?? "")
