package facts

import "github.com/rules-fatbin/rules_fatbin/tools/internal/options"

// Store returns options in the form that a message holds.
func Store(list options.List) []*Option {
	var stored []*Option
	for _, o := range list {
		stored = append(stored, &Option{
			Name: o.Name, Value: o.Value, Words: o.Words, Origin: string(o.Origin), Route: int32(o.Route), Trait: int32(o.Trait),
		})
	}
	return stored
}

// Load undoes Store.
func Load(stored []*Option) options.List {
	var list options.List
	for _, o := range stored {
		list = append(list, options.Option{
			Name: o.GetName(), Value: o.GetValue(), Words: o.GetWords(),
			Origin: options.Origin(o.GetOrigin()), Route: options.Route(o.GetRoute()), Trait: options.Trait(o.GetTrait()),
		})
	}
	return list
}
