package config

import (
	"encoding"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"
)

// readEnvironment sets each setting whose variable is not empty. Walking the struct keeps the two from drifting apart.
func readEnvironment(section reflect.Value, prefix string) error {
	for f, setting := range section.Fields() {
		name := prefix + strings.ToUpper(f.Tag.Get("toml"))
		_, readsText := reflect.TypeAssert[encoding.TextUnmarshaler](setting.Addr())
		if setting.Kind() == reflect.Struct && !readsText {
			if err := readEnvironment(setting, name+"_"); err != nil {
				return err
			}
		} else if text := os.Getenv(name); text != "" {
			if err := set(setting, text); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func set(setting reflect.Value, text string) error {
	switch target := setting.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(text))
	case *[]string:
		*target = strings.Split(text, ",")
	case *bool:
		value, err := strconv.ParseBool(text)
		*target = value
		if err != nil {
			return fmt.Errorf("%q is neither true nor false", text)
		}
	case *int, *float64:
		if _, err := fmt.Sscanln(text, target); err != nil {
			return fmt.Errorf("%q is not a number", text)
		}
	default:
		if setting.Kind() != reflect.String {
			return errors.New("this can be set only in the settings file")
		}
		setting.SetString(text)
	}
	return nil
}
