// Input is taken to be well encoded. No model names the library's function.
//
// expect: forced-unwrap
import Foundation

func decoded(_ query: String) -> String {
    #if FIXED
    return query.removingPercentEncoding ?? query
    #else
    return query.removingPercentEncoding!
    #endif
}

print(decoded(readLine() ?? ""))
