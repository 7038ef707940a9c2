package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// explain adds the right spelling to the errors that come from TOML's own rules.
func explain(err error) string {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	parse, isParse := errors.AsType[toml.ParseError](err)
	isOwn := isParse && (strings.HasPrefix(parse.Message, `"`) || strings.Contains(parse.Message, "already been defined"))
	if isOwn {
		return message
	}
	if where, _, isType := strings.Cut(message, "incompatible types"); isType {
		message = where + "the value is of the wrong kind"
	}
	return message + `; text, dates and shares go in quotes (since = "2d"), and lists in brackets (accounts = ["bio"])`
}

// explainUnknown names the section where a key belongs, or else the keys that its own section has.
func explainUnknown(key toml.Key) string {
	name := key[len(key)-1]
	for _, section := range keysBeside(nil) {
		if len(key) == 1 && section != name && !slices.Equal(keysBeside(toml.Key{section}), keysBeside(nil)) &&
			slices.Contains(keysBeside(toml.Key{section}), name) {
			return fmt.Sprintf("%q belongs under a line [%s]", name, section)
		}
	}
	if len(key) > 1 && slices.Contains(keysBeside(nil), name) {
		return fmt.Sprintf("%q belongs above the first [section]", name)
	}
	return fmt.Sprintf("there is no setting %q: choose from %s", key.String(), strings.Join(keysBeside(key), ", "))
}

// keysBeside lists the keys of the section in which a wrong one stands.
func keysBeside(key toml.Key) []string {
	section := reflect.TypeFor[Settings]()
	for _, part := range key {
		for f := range section.Fields() {
			inner := f.Type
			if inner.Kind() == reflect.Slice {
				inner = inner.Elem()
			}
			if f.Tag.Get("toml") == part && inner.Kind() == reflect.Struct {
				section = inner
			}
		}
	}
	var keys []string
	for f := range section.Fields() {
		keys = append(keys, f.Tag.Get("toml"))
	}
	return keys
}
