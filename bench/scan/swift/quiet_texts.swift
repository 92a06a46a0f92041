// Parts of input that are counted first, and numbers that are limited before they are used.
//
// total: 0
import Foundation

enum Level: Int { case quiet, normal, loud }
enum Action: String { case start, stop }

func line() -> String { readLine() ?? "" }

func counted() -> Substring {
    let parts = line().split(separator: ",")
    switch parts.count {
    case 0: return ""
    case 1, 2: return parts[0]
    case 3...5: return parts[2]
    default: return parts[parts.count - 1]
    }
}

func indexed() -> String {
    let parts = line().components(separatedBy: ",")
    return parts.indices.contains(2) ? parts[2] : parts[0]
}

func searched() -> String {
    let text = line()
    return text.contains("=") ? text.components(separatedBy: "=")[1] : text
}

func prefixed() -> String {
    let text = line()
    return text.hasPrefix("name: ") ? text.components(separatedBy: ":")[1] : text
}

func level() -> Level {
    let number = Int(line()) ?? 0
    return number % 2 == 0 ? Level(rawValue: min(max(number, 0), 2))! : Level(rawValue: number & 1)!
}

func action() -> Action {
    let word = line()
    return word == "start" ? Action(rawValue: word)! : .stop
}

func share() -> Int { 100 / (readLine().flatMap { Int($0) }.map { max($0, 1) } ?? 1) }

func copy(_ bytes: [UInt8]) {
    let block = UnsafeMutablePointer<UInt8>.allocate(capacity: 32)
    for i in 0..<bytes.count { block[i] = bytes[i] }
    block.deallocate()
}

func copyShortRead() { copy([UInt8](FileHandle.standardInput.readData(ofLength: 32))) }

func copyMeasured() {
    let data = FileHandle.standardInput.readDataToEndOfFile()
    if data.count <= 32 { copy([UInt8](data)) }
}

func copyPrefix() { copy([UInt8](FileHandle.standardInput.readDataToEndOfFile().prefix(32))) }
