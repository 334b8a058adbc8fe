package link

import "fmt"

// Blocker says why a unit cannot be built.
type Blocker struct {
	// Need is the header or symbol that is lacking.
	Need  string
	Cause string
	// Missing is true if Need is a header that is found nowhere.
	Missing bool
}

// spreadBlockers blocks the units that cannot be linked or run without one that is blocked.
func (a *Analysis) spreadBlockers() {
	var blocked []*Unit
	users := map[*Unit][]*Unit{}
	for _, u := range a.Units {
		if u.Blocker != nil {
			blocked = append(blocked, u)
		}
		for _, used := range u.Uses.Items {
			users[used] = append(users[used], u)
		}
		for _, load := range u.Loads {
			if load.Out != "" {
				users[load.Source] = append(users[load.Source], u)
			}
		}
	}
	for i := 0; i < len(blocked); i++ {
		for _, user := range users[blocked[i]] {
			if user.Blocker == nil && !isVouchedFor(user.File) {
				need := blocked[i].Blocker.Need
				user.Blocker = &Blocker{Need: need, Cause: fmt.Sprintf("it uses %s, which needs %s", blocked[i].File.Path, need)}
				blocked = append(blocked, user)
			}
		}
	}
}
