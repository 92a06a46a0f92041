// A document is forced to be a dictionary.
//
// expect: forced-unwrap
import Foundation

func settings(in data: Data) throws -> [String: Any] {
    let document = try JSONSerialization.jsonObject(with: data)
    #if FIXED
    return document as? [String: Any] ?? [:]
    #else
    return document as! [String: Any]
    #endif
}

print(try settings(in: Data(contentsOf: URL(fileURLWithPath: "settings.json"))))
