package steps

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"wheelhouse/internal/support/fault"
)

// namedKeys gives the X keysym of each key that is not a character, under the name that browsers use.
var namedKeys = map[string]uint32{
	"Enter": 0xff0d, "Tab": 0xff09, "Escape": 0xff1b, "Backspace": 0xff08, "Delete": 0xffff, "Insert": 0xff63,
	"Home": 0xff50, "End": 0xff57, "PageUp": 0xff55, "PageDown": 0xff56,
	"ArrowLeft": 0xff51, "ArrowUp": 0xff52, "ArrowRight": 0xff53, "ArrowDown": 0xff54,
	"Shift": 0xffe1, "Control": 0xffe3, "Alt": 0xffe9, "Meta": 0xffeb, "CapsLock": 0xffe5,
	"F1": 0xffbe, "F2": 0xffbf, "F3": 0xffc0, "F4": 0xffc1, "F5": 0xffc2, "F6": 0xffc3,
	"F7": 0xffc4, "F8": 0xffc5, "F9": 0xffc6, "F10": 0xffc7, "F11": 0xffc8, "F12": 0xffc9,
}

// keyAliases are the names that other automation tools use.
var keyAliases = map[string]string{
	"return": "Enter", "esc": "Escape", "del": "Delete", "pgup": "PageUp", "pgdn": "PageDown", "space": " ", "plus": "+",
	"left": "ArrowLeft", "up": "ArrowUp", "right": "ArrowRight", "down": "ArrowDown",
	"ctrl": "Control", "option": "Alt", "cmd": "Meta", "command": "Meta", "super": "Meta", "win": "Meta",
}

// parseChord reads a key, or keys joined by plus signs.
func parseChord(text string) ([]string, error) {
	if utf8.RuneCountInString(text) == 1 {
		return keysNamed([]string{text})
	}
	if modifiers, ok := strings.CutSuffix(text, "++"); ok {
		text = modifiers + "+plus"
	}
	return keysNamed(strings.FieldsFunc(text, func(r rune) bool { return r == '+' }))
}

func keysNamed(names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, errors.New("it is empty; name a key, such as Enter or Control+a")
	}
	known := slices.Sorted(maps.Keys(namedKeys))
	keys := make([]string, len(names))
	for i, name := range names {
		if utf8.RuneCountInString(name) > 1 {
			name = strings.TrimSpace(name)
		}
		folded := strings.ReplaceAll(word(name), "_", "")
		at := slices.IndexFunc(known, func(key string) bool { return strings.EqualFold(key, folded) })
		switch {
		case utf8.RuneCountInString(name) == 1 && len(names) > 1:
			keys[i] = strings.ToLower(name) // Nobody who writes Control+A means Shift too.
		case utf8.RuneCountInString(name) == 1:
			keys[i] = name
		case at >= 0:
			keys[i] = known[at]
		case keyAliases[folded] != "":
			keys[i] = keyAliases[folded]
		default:
			return nil, errors.New(fault.Unknown("key", name, known))
		}
	}
	return keys, nil
}
