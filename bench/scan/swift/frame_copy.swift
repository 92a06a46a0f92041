// The first byte of a frame says how much to copy into a fixed block.
//
// expect: heap-overflow
import Foundation

final class Frame {
    static let capacity = 32
    private let storage = UnsafeMutablePointer<UInt8>.allocate(capacity: Frame.capacity)

    deinit { storage.deallocate() }

    func fill(from bytes: [UInt8]) {
        guard let claimed = bytes.first, bytes.count > Int(claimed) else { return }
        #if FIXED
        let length = min(Int(claimed), Frame.capacity)
        #else
        let length = Int(claimed)
        #endif
        for i in 0..<length {
            storage[i] = bytes[i + 1]
        }
    }
}

Frame().fill(from: [UInt8](FileHandle.standardInput.readDataToEndOfFile()))
