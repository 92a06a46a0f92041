// A row is tested for fewer columns than are used.
//
// expect: unchecked-index
import Foundation

struct City {
    let name: String
    let country: String
}

func city(from row: String) -> City? {
    let columns = row.components(separatedBy: ",")
    #if FIXED
    guard columns.count >= 3 else { return nil }
    #else
    guard columns.count >= 2 else { return nil }
    #endif
    return City(name: columns[0], country: columns[2])
}

while let row = readLine() {
    if let city = city(from: row) { print(city.name, city.country) }
}
