// A quantity from an argument is multiplied by a price, in a computed property.
//
// expect: overflow-trap
struct Order {
    let quantity: Int32
    let cents: Int32

    init?(words: [String]) {
        guard let word = words.dropFirst().first, let quantity = Int32(word) else { return nil }
        #if FIXED
        guard (1...1000).contains(quantity) else { return nil }
        #endif
        self.quantity = quantity
        cents = 1999
    }

    var cost: Int32 { quantity * cents }
}

if let order = Order(words: CommandLine.arguments) {
    print("That is \(order.cost) cents")
}
