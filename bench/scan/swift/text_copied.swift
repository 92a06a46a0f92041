// A line is copied into a block of a fixed size.
//
// expect: heap-overflow
import Glibc

func show(_ line: String) {
    let block = UnsafeMutablePointer<CChar>.allocate(capacity: 32)
    #if FIXED
    line.withCString { _ = strncpy(block, $0, 31) }
    block[31] = 0
    #else
    line.withCString { _ = strcpy(block, $0) }
    #endif
    puts(block)
    block.deallocate()
}

show(readLine() ?? "")
