//! Functions that only adapt one way of calling to another.

use ir::{Cmp, FuncId, Routine, Span};

use super::body::{Body, Call, Callee, Operand, Operands, Source};
use super::functions::{Code, Instance};
use super::{Job, Unit};
use crate::check::Facts;
use crate::load::GoVersion;
use crate::types::{Basic, Member, Method, Signature, Style, Substitution, TypeId, TypeKind};

/// The first parameter of each is a closure, except where it says otherwise.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Wrapper<'a> {
    /// A declared function, as a value.
    Value(Instance<'a>),
    /// `T.m`, whose next parameter is the receiver.
    Expression(TypeId, Method),
    /// `x.m`, which has captured the receiver.
    Bound(TypeId, Method),
    /// A method as an interface calls it, with the data word first.
    Table(TypeId, Method),
}

impl<'a> Unit<'a> {
    pub fn wrapper(&mut self, wrapper: Wrapper<'a>) -> FuncId {
        if let Some(&id) = self.functions.wrappers.get(&wrapper) {
            return id;
        }
        let id = self.needs_no_wrapper(wrapper).unwrap_or_else(|| self.declare_wrapper(wrapper));
        self.functions.wrappers.insert(wrapper, id);
        id
    }

    /// A method whose receiver is the data word itself can stand in a table as it is.
    fn needs_no_wrapper(&mut self, wrapper: Wrapper<'a>) -> Option<FuncId> {
        let Wrapper::Table(receiver, method) = wrapper else { return None };
        let selection = self.types.find_method(receiver, method.name)?;
        let Member::Declared(declared) = selection.member else { return None };
        let is_direct = selection.path.is_empty()
            && declared.pointer_receiver == selection.indirect
            && self.value_ty(receiver) == Some(ir::Ty::Ptr);
        let instance = self.method_instance(declared.func, selection.holder);
        match is_direct.then(|| self.code(instance))? {
            Code::Function(id) => {
                Some(id).filter(|&id| self.program.funcs[id].linkage == ir::Linkage::Go)
            }
            Code::Intrinsic(_) => None,
        }
    }

    pub fn method_instance(&self, func: crate::types::ObjectId, holder: TypeId) -> Instance<'a> {
        match self.types.kind(self.types.canonical(holder)) {
            TypeKind::Named(named) => Instance { func, args: named.args },
            _ => Instance { func, args: &[] },
        }
    }

    fn declare_wrapper(&mut self, wrapper: Wrapper<'a>) -> FuncId {
        let name = match wrapper {
            Wrapper::Value(instance) => self.instance_name(instance) + "·f",
            Wrapper::Expression(ty, method) => self.method_name(ty, method.name.name) + "·f",
            Wrapper::Bound(ty, method) => self.method_name(ty, method.name.name) + "-fm",
            Wrapper::Table(ty, method) => self.method_name(ty, method.name.name) + "·i",
        };
        let (params, signature) = self.wrapper_header(wrapper);
        let signature = self.signature(&params, signature.results);
        let id = self.declare_function(name, signature);
        self.program.funcs[id].attributes.wrapper = true;
        self.jobs.push_back(Job::Wrapper(id, wrapper));
        id
    }

    /// The wrapper's own parameters, and the signature of what it wraps.
    fn wrapper_header(&mut self, wrapper: Wrapper<'a>) -> (Vec<TypeId>, Signature<'a>) {
        let mut params = vec![TypeId::of(Basic::UnsafePointer)];
        let signature = match wrapper {
            Wrapper::Value(instance) => self.header(instance).signature,
            Wrapper::Expression(_, it) | Wrapper::Bound(_, it) | Wrapper::Table(_, it) => {
                self.types.signature(it.signature).expect("a method is a function")
            }
        };
        if let Wrapper::Expression(receiver, _) = wrapper {
            params.push(receiver);
        }
        params.extend(signature.params);
        (params, signature)
    }

    pub fn build_wrapper(&mut self, id: FuncId, wrapper: Wrapper<'a>) {
        let (params, signature) = self.wrapper_header(wrapper);
        let source = Source {
            facts: &Facts::default(),
            substitution: Substitution::default(),
            version: GoVersion::LATEST,
            is_target: false,
            is_standard: true,
        };
        Body::build(self, id, source, |body| body.wrap(wrapper, &params, signature.results));
    }
}

impl<'a> Body<'_, 'a> {
    fn wrap(&mut self, wrapper: Wrapper<'a>, params: &[TypeId], results: &'a [TypeId]) {
        self.at(Span::NONE, 0);
        let mut args: Operands = self.parameters(params);
        let first = args.remove(0).value;
        let mut call = match wrapper {
            Wrapper::Value(instance) => Call {
                callee: Callee::Code(self.unit.code(instance)),
                args: Operands::new(),
                results,
            },
            Wrapper::Expression(_, method) => self.forward(args.remove(0), method, results),
            Wrapper::Bound(ty, method) => {
                let receiver = self.captured_operands(first, &[ty])[0];
                self.forward(receiver, method, results)
            }
            Wrapper::Table(ty, method) => {
                let receiver = self.dynamic_value(first, ty);
                self.forward(receiver, method, results)
            }
        };
        call.args.extend(args);
        self.tail_call(&call);
    }

    /// In a test executable, a function that cannot be linked fails only the test that calls it.
    pub(super) fn refuse(&mut self, params: &[TypeId], message: &str) {
        self.at(Span::NONE, 0);
        self.parameters(params);
        let message = self.string(message.as_bytes());
        self.call_runtime(Routine::PanicPlain, &[message], &[]);
        self.terminate(ir::Op::Unreachable, &[], &[]);
    }

    fn forward(&mut self, receiver: Operand, method: Method, results: &'a [TypeId]) -> Call<'a> {
        self.check_value_receiver(receiver, method);
        let place = self.place_of(receiver);
        let (callee, receiver) = self.method(place, method.name);
        Call { callee, args: Operands::from_slice(&[receiver]), results }
    }

    /// Go has a message of its own for a method of `T` that is called on a nil `*T`.
    fn check_value_receiver(&mut self, receiver: Operand, method: Method) {
        let Some(selection) = self.types.find_method(receiver.ty, method.name) else { return };
        let takes_value = matches!(selection.member, Member::Declared(it) if !it.pointer_receiver);
        if !(takes_value && selection.indirect && selection.path.is_empty()) {
            return;
        }
        let nil = self.nil();
        let is_nil = self.compare(Cmp::Eq, receiver.value, nil);
        self.fail_if(is_nil, |body| {
            let holder = body.types.show(selection.holder, Style::Symbol);
            let names = [holder.as_str(), method.name.name.as_str()];
            let names = names.map(|name| body.string(name.as_bytes()));
            body.call_runtime(Routine::PanicNilReceiver, &names, &[]);
        });
    }
}
