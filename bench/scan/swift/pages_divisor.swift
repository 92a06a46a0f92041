// A page size from the environment divides a count.
//
// expect: division-by-zero
import Foundation

protocol Paging {
    func pages(for items: Int) -> Int
}

struct FixedPaging: Paging {
    let size: Int
    func pages(for items: Int) -> Int { items / size }
}

func paging() -> Paging {
    let size = ProcessInfo.processInfo.environment["PAGE_SIZE"].flatMap { Int($0) } ?? 20
    #if FIXED
    return FixedPaging(size: max(size, 1))
    #else
    return FixedPaging(size: size)
    #endif
}

print(paging().pages(for: 100))
