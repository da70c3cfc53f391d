package filter_test

import (
	"fmt"
	"log"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/filter"
)

func ExampleMatch() {
	const urgent = `message.subject.lowerAscii().contains("urgent")`
	for _, subject := range []string{"URGENT: the build fails", "Lunch"} {
		taken, err := filter.Match(urgent, &v1.Message{Subject: subject})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(subject, "->", taken)
	}
	// Output:
	// URGENT: the build fails -> true
	// Lunch -> false
}

// A message that lacks the key is not taken, and that is not an error.
func ExampleMatch_missingKey() {
	fmt.Println(filter.Match(`message.extra.action == "opened"`, &v1.Message{Body: "Hello."}))
	// Output: false <nil>
}
