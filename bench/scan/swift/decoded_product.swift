// Two fields of a decoded record are multiplied.
//
// expect: overflow-trap
import Foundation

struct Order: Decodable {
    let price: Int
    let count: Int
}

func cost(of order: Order) -> Int {
    #if FIXED
    guard order.price >= 0, order.price < 1_000_000, order.count >= 0, order.count < 1000 else { return 0 }
    #endif
    return order.price * order.count
}

let data = try Data(contentsOf: URL(fileURLWithPath: "order.json"))
print(cost(of: try JSONDecoder().decode(Order.self, from: data)))
