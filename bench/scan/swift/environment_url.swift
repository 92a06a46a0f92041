// A variable of the environment is forced to be there.
//
// expect: forced-unwrap
import Foundation

struct Configuration {
    let home: String

    static func load(from environment: [String: String]) -> Configuration {
        #if FIXED
        return Configuration(home: environment["APP_HOME"] ?? "/opt/app")
        #else
        return Configuration(home: environment["APP_HOME"]!)
        #endif
    }
}

print(Configuration.load(from: ProcessInfo.processInfo.environment).home)
