// A setting from a file is forced to be a number.
//
// expect: forced-unwrap
import Foundation

struct Settings {
    var host = "localhost"
    var port = 80

    mutating func apply(_ line: Substring) {
        let parts = line.split(separator: "=", maxSplits: 1)
        guard parts.count == 2 else { return }
        let value = parts[1].trimmingCharacters(in: .whitespaces)
        switch parts[0] {
        case "host": host = value
        #if FIXED
        case "port": port = Int(value) ?? port
        #else
        case "port": port = Int(value)!
        #endif
        default: break
        }
    }
}

var settings = Settings()
if let text = try? String(contentsOfFile: "server.conf", encoding: .utf8) {
    for line in text.split(separator: "\n") {
        settings.apply(line)
    }
}
print(settings.host, settings.port)
