// Command small is a launcher and nothing else.
package main

import "wheelhouse/internal/execution/launcher"

func main() { launcher.Main() }
