// A file is taken to be there.
//
// expect: forced-unwrap
import Foundation

func size(of path: String) -> Int {
    #if FIXED
    return FileManager.default.contents(atPath: path)?.count ?? 0
    #else
    return FileManager.default.contents(atPath: path)!.count
    #endif
}

print(size(of: "settings.json"))
