package export

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
)

// Disguise replaces names with pseudonyms. They are keyed hashes, since a plain hash of a login is undone by
// trying every login.
type Disguise struct{ keyed hash.Hash }

// NewDisguise gives the same pseudonyms for the same key.
func NewDisguise(key []byte) (*Disguise, error) {
	const shortestKey = 16
	if len(key) < shortestKey {
		return nil, fmt.Errorf("a key of under %d bytes can be guessed: make one with `head -c 32 /dev/urandom > FILE`",
			shortestKey)
	}
	return &Disguise{hmac.New(sha256.New, key)}, nil
}

// RandomDisguise has a key that is never written down.
func RandomDisguise() *Disguise { return &Disguise{hmac.New(sha256.New, []byte(rand.Text()))} }

// of returns a pseudonym such as user-3fa4c1d09b7e2a55.
// The column is hashed too, so an account named after its owner gives nothing away.
func (d *Disguise) of(column, value string) string {
	d.keyed.Reset()
	d.keyed.Write([]byte(column + "\x00" + value))
	return column + "-" + hex.EncodeToString(d.keyed.Sum(nil)[:8])
}
