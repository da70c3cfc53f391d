package money_test

import (
	"fmt"
	"log"

	"wheelhouse/internal/support/money"
)

func ExampleParse() {
	nanos, err := money.Parse("$1,200.50")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(nanos)
	fmt.Println(money.Decimal(nanos))
	// Output:
	// 1200500000000
	// 1200.5
}

func ExampleFormat() {
	fmt.Println(money.Format(25 * money.Dollar))
	fmt.Println(money.Format(money.Dollar / 1000))
	// Output:
	// $25.00
	// $0.001
}
