package settings

import (
	"errors"
	"net/url"
)

// PublicURL is the hub's address as the outside sees it.
var PublicURL = Text{register(Spec{
	Name: "public_url", Type: "text", Description: "The address at which GitHub reaches the hub, such as https://wheelhouse.example.com.",
	check: func(value string) error {
		u, err := url.Parse(value)
		if value != "" && (err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" || u.User != nil || u.RawQuery+u.Fragment != "") {
			return errors.New("give an address such as https://wheelhouse.example.com, with no password and no query")
		}
		return nil
	},
})}
