// A throwing function checks only one end of a number that is then scaled.
//
// expect: overflow-trap
enum Refusal: Error { case notANumber, outOfRange }

func seconds(from text: String) throws -> Int {
    guard let value = Int(text) else { throw Refusal.notANumber }
    if value < 0 { throw Refusal.outOfRange }
    #if FIXED
    if value > 86_400 { throw Refusal.outOfRange }
    #endif
    return value
}

func nanoseconds(_ seconds: Int) -> Int { seconds * 1_000_000_000 }

do {
    print(nanoseconds(try seconds(from: CommandLine.arguments.last ?? "")))
} catch {
    print(error)
}
