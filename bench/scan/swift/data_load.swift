// A line says where in a file a word is loaded from.
//
// expect: unsafe-api
import Foundation

func word(in data: Data, at offset: Int) -> UInt32 {
    guard offset >= 0 else { return 0 }
    #if FIXED
    guard offset <= data.count - 4 else { return 0 }
    #endif
    return data.withUnsafeBytes { $0.loadUnaligned(fromByteOffset: offset, as: UInt32.self) }
}

if let offset = Int(readLine() ?? "") {
    print(word(in: try Data(contentsOf: URL(fileURLWithPath: "table.bin")), at: offset))
}
