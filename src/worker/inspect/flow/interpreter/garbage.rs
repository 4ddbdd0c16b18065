//! Frees the contents of the objects that nothing refers to any more.
//!
//! Evaluations that are waiting for the present one hold values that cannot be listed, but only
//! values that they made before it began. So the objects older than it all count as live.
//!
//! The place of a freed object is never used again, since the signatures of known calls name it.
//! To read a freed object would end the worker, and so hold the skill.

use super::super::value::{Shape, Value};
use super::Interpreter;

/// Fewer new objects are not worth a search. Unit tests collect early, as their scripts are small.
const FEWEST_NEW_OBJECTS: usize = if cfg!(test) { 1 } else { 4000 };
/// Nor are fewer than this part of the heap, so that the searches are few.
const PARTS_OF_THE_HEAP: usize = 8;

impl Interpreter<'_> {
    /// Call between the steps of an evaluation that began when the heap had `old` objects, and that
    /// itself holds no value.
    pub(super) fn collect_garbage(&mut self, old: usize) {
        let new = self.heap.len() - old.max(self.collected_at);
        if new < FEWEST_NEW_OBJECTS.max(self.heap.len() / PARTS_OF_THE_HEAP) {
            return;
        }
        let is_live = self.reachable_from((0..old).chain(self.roots()).collect());
        let dead = self.heap.iter_mut().zip(&is_live).filter(|(_, is_live)| !**is_live);
        dead.for_each(|(object, _)| object.free());
        self.free_scopes.retain(|&scope| is_live[scope]);
        self.collected_at = self.heap.len();
    }

    /// The objects that the interpreter itself refers to.
    fn roots(&self) -> Vec<usize> {
        let mut roots = vec![self.context.scope];
        roots.extend(self.modules.values().map(|(scope, _)| scope));
        roots.extend(self.undo.iter().map(|(id, ..)| id));
        roots.extend(self.uncalled_functions().flat_map(|closure| closure.objects()));
        let values = (self.modules.values().map(|(_, output)| output))
            .chain(self.undo.iter().map(|(.., old)| old))
            .chain(self.files.values())
            .chain(self.known_calls.values())
            .chain(&self.returned)
            .chain([&self.input])
            .chain(&self.output)
            .chain(&self.script_arguments);
        values.for_each(|value| self.add_targets(value, &mut roots));
        roots
    }

    fn reachable_from(&self, mut pending: Vec<usize>) -> Vec<bool> {
        let mut is_live = vec![false; self.heap.len()];
        while let Some(id) = pending.pop() {
            let object = &self.heap[id];
            if !std::mem::replace(&mut is_live[id], true) && !object.is_freed() {
                pending.extend(object.parent);
                for value in object.items.iter().chain(object.fields.values()) {
                    self.add_targets(value, &mut pending);
                }
            }
        }
        is_live
    }

    fn add_targets(&self, value: &Value, targets: &mut Vec<usize>) {
        match value.shape {
            Shape::Object(id) => targets.push(id),
            Shape::Function(id) => targets.extend(self.closures[id].objects()),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::super::ir::{Dialect, Place};
    use super::super::super::lower;
    use super::super::Unit;
    use super::*;
    use crate::worker::package::Package;

    #[test]
    fn garbage_is_freed_in_the_middle_of_a_call() {
        let steps = "    a = {'b': [1]}\n".repeat(500);
        let code = format!("def main():\n{steps}    return a\nkept = main()\n");
        let package = Package::of(&[("a.py", code.as_bytes())]);
        let dialect = Dialect::Python;
        let body = lower::parse(dialect, &code, &|range| Place::new(0, range)).unwrap();
        let units = [Unit { document: 0, dialect, body, bytes: code.len(), is_script: true }];
        let mut interpreter = Interpreter::new(&package, &units);
        interpreter.module(0);
        let kept = interpreter.heap.iter().filter(|it| !it.is_freed()).count();
        assert!(interpreter.heap.len() > 1000 && kept < 200, "{kept}");
    }
}
