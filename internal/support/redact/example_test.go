package redact_test

import (
	"encoding/hex"
	"fmt"
	"log"
	"os"

	"wheelhouse/internal/support/redact"
)

// A secret is removed in its common encodings too.
func ExampleRedactor_String() {
	const secret = "correct-horse-battery"
	redactor := redact.New(secret)

	fmt.Println(redactor.String("plain: " + secret))
	fmt.Println(redactor.String("hex: " + hex.EncodeToString([]byte(secret))))
	// Output:
	// plain: [redacted]
	// hex: [redacted]
}

// A secret is removed even when it is split between writes.
func ExampleRedactor_Writer() {
	out := redact.New("correct-horse-battery").Writer(os.Stdout)
	fmt.Fprint(out, "signing in with correct-ho")
	fmt.Fprint(out, "rse-battery as ada\n")
	if err := out.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: signing in with [redacted] as ada
}
