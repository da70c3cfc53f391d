// Package require lets a constructor reject a configuration that lacks an essential.
package require

import (
	"fmt"
	"reflect"
	"strings"
)

// Fields returns an error that names each field of the struct config that has its zero value. A field tagged
// `require:"no"` may be left out.
func Fields(config any) error {
	var missing []string
	for field, value := range reflect.ValueOf(config).Fields() {
		if value.IsZero() && field.Tag.Get("require") != "no" {
			missing = append(missing, field.Name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%T lacks %s; set every field that is not optional", config, strings.Join(missing, ", "))
	}
	return nil
}
