package testresults

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
)

// junitCase is a testcase element. A retry that passed, such as Surefire's flakyFailure, is no failure.
type junitCase struct {
	Name     string         `xml:"name,attr"`
	Class    string         `xml:"classname,attr"`
	File     string         `xml:"file,attr"`
	Status   string         `xml:"status,attr"`
	Failures []junitProblem `xml:"failure"`
	Errors   []junitProblem `xml:"error"`
	Skipped  *struct{}      `xml:"skipped"`
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// parseJUnit returns the tests in a JUnit XML file. Each has the id CLASS.NAME, with its suite's name if it has no class. A case that
// is no test has no Status. With an error, it returns those that came before.
func parseJUnit(content []byte) ([]result, error) {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.Map(legalInXML, content)))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var results []result
	var suite string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return results, nil
		}
		if err != nil {
			return results, err
		}
		element, _ := token.(xml.StartElement)
		switch element.Name.Local {
		case "testsuite":
			if i := slices.IndexFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == "name" }); i >= 0 {
				suite = element.Attr[i].Value
			}
		case "testcase":
			var test junitCase
			if err := decoder.DecodeElement(&test, &element); err != nil {
				return results, err
			}
			results = append(results, test.result(suite))
		}
	}
}

// legalInXML drops the control characters that some runners copy from a test's output.
func legalInXML(c rune) rune {
	if c < ' ' && c != '\n' && c != '\t' {
		return -1
	}
	return c
}

func (c junitCase) result(suite string) result {
	one := result{ID: c.Name, Name: c.Name, File: c.File, Status: passed}
	if class := cmp.Or(c.Class, suite); class != "" && class != c.Name {
		one.ID = class + "." + c.Name
	}
	if c.Skipped != nil || slices.Contains([]string{"skipped", "disabled", "notrun"}, c.Status) {
		one.Status = skipped
	}
	for _, problem := range slices.Concat(c.Failures, c.Errors) {
		one.Status = failed
		one.Failure += problem.Type + "\n" + problem.reason() + "\n"
	}
	// pytest and gotestsum write a file or a package that does not load as if it were a test.
	if one.Status == failed && c.Class == "" && c.Name == "TestMain" || len(c.Errors) > 0 && c.Errors[0].Message == "collection failure" {
		one.Status = ""
	}
	return one
}

// reason prefers the message, unless it is one word such as "Failed", since the text often quotes the source and the stack.
func (p junitProblem) reason() string {
	if strings.Contains(strings.TrimSpace(p.Message), " ") {
		return p.Message
	}
	lines := slices.DeleteFunc(strings.Split(p.Text, "\n"), func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "at ") })
	return p.Message + "\n" + strings.TrimSpace(strings.Join(lines, "\n"))
}
