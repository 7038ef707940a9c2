package history

import "slices"

// Peek returns the notes so far, and keeps them.
func (n *Notes) Peek() []string {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return slices.Clone(n.lines)
}
