// A number that is read is forced to be a case of an enumeration.
//
// expect: forced-unwrap
enum Level: Int {
    case quiet, normal, loud
}

final class Logger {
    private(set) var level = Level.normal

    func choose(_ number: Int) {
        #if FIXED
        level = Level(rawValue: number) ?? .normal
        #else
        level = Level(rawValue: number)!
        #endif
    }
}

func run() {
    let logger = Logger()
    while let line = readLine() {
        guard let number = Int(line) else { continue }
        logger.choose(number)
    }
    print(logger.level)
}

run()
