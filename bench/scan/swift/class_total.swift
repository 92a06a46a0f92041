// A method of a class adds what each line gives.
//
// expect: overflow-trap
final class Ledger {
    private(set) var balance: Int32 = 100

    func deposit(_ amount: Int32) {
        #if FIXED
        balance = balance.addingReportingOverflow(amount).partialValue
        #else
        balance += amount
        #endif
    }
}

func run() {
    let ledger = Ledger()
    while let line = readLine() {
        if let amount = Int32(line) {
            ledger.deposit(amount)
        }
    }
    print(ledger.balance)
}

run()
