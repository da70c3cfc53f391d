package platform

import (
	"cmp"
	"os"

	"github.com/gofrs/flock"
)

// Local is a data folder, seen from outside the platform that uses it. The folder need not exist.
type Local struct{ Data string }

// Locate finds the folder that `up` would take, given this value of --data.
func Locate(data string, getenv func(string) string) (Local, error) {
	f, err := findFolder(cmp.Or(data, getenv(Variable("data"))), getenv)
	return Local{string(f)}, err
}

// Running reports whether a hub holds the folder. It may be starting or stopping.
func (l Local) Running() bool {
	lock := flock.New(folder(l.Data).path(lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Address is that of the latest hub to have served from the folder. It is empty if none has.
func (l Local) Address() Address {
	address, _ := folder(l.Data).address()
	return address
}

// TokenFile is where the operator's token is.
func (l Local) TokenFile() string { return folder(l.Data).path(string(operatorToken)) }

// UsedExternalDatabase reports whether a hub has served from the folder, and only ever with --database-url.
func (l Local) UsedExternalDatabase() bool {
	_, err := os.Stat(folder(l.Data).path("postgres"))
	return l.Address().Server != "" && err != nil
}
