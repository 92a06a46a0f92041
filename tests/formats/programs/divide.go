// Several results, a method, and a call that needs room on the stack.
package main

type counter struct{ total int }

//go:noinline
func divide(a, b, c int) (int, int, int) {
	return a / 7, b % 5, a + b*c
}

//go:noinline
func (c *counter) add(values []int) {
	for _, value := range values {
		x, y, z := divide(value, c.total, 3)
		c.total += x + y + z
	}
}

func main() {
	c := counter{}
	c.add([]int{10, 20, 30})
	println(c.total)
}
