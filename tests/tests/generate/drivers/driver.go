// Makes the calls in calls.json, and prints a line for each. The test writes constructors.go.
package main

import (
	"encoding/hex"
	"encoding/json"
	"math/big"
	"net/netip"
	"os"
	"reflect"
	"strings"
	"time"
)

type argument struct{ Kind, Text string }

type call struct {
	Schema, Method string
	ID, Arguments  []argument
}

func main() {
	var calls []call
	if err := json.Unmarshal(must(os.ReadFile("calls.json")), &calls); err != nil {
		panic(err)
	}

	for _, each := range calls {
		line := must(json.Marshal(outcome(each)))
		must(os.Stdout.Write(append(line, '\n')))
	}
}

func outcome(each call) any {
	result, err := invoke(reflect.ValueOf(constructors[each.Schema]), each.ID)
	if err == nil {
		result, err = invoke(method(result, each.Method), each.Arguments)
	}

	if err != nil {
		return reflect.ValueOf(err).Elem().FieldByName("Kind").String()
	}

	keys, isList := result.Interface().([]string)
	if !isList {
		keys = []string{result.String()}
	}
	pairs := [][]any{}
	for _, key := range keys {
		pairs = append(pairs, []any{key, Slot(key)})
	}
	return pairs
}

func method(handle reflect.Value, name string) reflect.Value {
	for index := 0; index < handle.NumMethod(); index++ {
		if strings.EqualFold(handle.Type().Method(index).Name, name) {
			return handle.Method(index)
		}
	}
	panic("no method " + name)
}

func invoke(function reflect.Value, arguments []argument) (reflect.Value, error) {
	var values []reflect.Value
	for index, each := range arguments {
		values = append(values, typed(each.Text, function.Type().In(index)))
	}

	results := function.Call(values)
	if len(results) == 2 && !results[1].IsNil() {
		return results[0], results[1].Interface().(error)
	}
	return results[0], nil
}

func typed(text string, wanted reflect.Type) reflect.Value {
	target := reflect.New(wanted)
	switch pointer := target.Interface().(type) {
	case *string:
		*pointer = text
	case *netip.Addr:
		*pointer = netip.MustParseAddr(text)
	case *time.Time:
		*pointer = must(time.Parse(time.DateOnly, text))
	case **big.Int:
		*pointer, _ = new(big.Int).SetString(text, 10)
	default:
		if wanted.Kind() == reflect.Array {
			reflect.Copy(target.Elem(), reflect.ValueOf(must(hex.DecodeString(text))))
		} else if err := json.Unmarshal([]byte(text), pointer); err != nil {
			panic(err)
		}
	}
	return target.Elem()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
