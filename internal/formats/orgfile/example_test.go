package orgfile_test

import (
	"fmt"
	"log"
	"strings"

	"wheelhouse/internal/formats/orgfile"
)

func ExampleRead() {
	const text = `
org: shop
pods:
  web:
    gate: make test
    budget: {usd: 2.50, per: day}
`
	file, err := orgfile.Read(strings.NewReader(text), "org.yaml", ".")
	if err != nil {
		log.Fatal(err)
	}
	pod := file.Chart.Pods[0]
	fmt.Println(pod.Name, "may spend", pod.Budget.GetLimitNanos(), "nano-dollars a", pod.Budget.Per)
	// Output: web may spend 2500000000 nano-dollars a day
}

// A mistake is reported with its line, its column and the likely fix.
func ExampleRead_mistake() {
	const text = `positions:
  web-dev: {role: engineer, report_to: web-lead}
`
	_, err := orgfile.Read(strings.NewReader(text), "org.yaml", ".")
	fmt.Println(err)
	// Output: org.yaml:2:29: position "web-dev" has no key "report_to"; did you mean "reports_to"?
}
