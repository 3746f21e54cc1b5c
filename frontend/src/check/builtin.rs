//! Spec, "Built-in functions".

use super::call::Operands;
use super::composite::closing_bracket;
use super::index::constant_length;
use super::operand::Operand;
use super::report::Show;
use super::{Checker, Mode};
use crate::constant::Constant;
use crate::syntax::ast::{ChanDirection, Expr};
use crate::types::{Basic, Builtin, Class, TypeId, TypeKind};

/// "argument to append"
pub(super) struct ArgumentTo(pub Builtin);

impl Show for ArgumentTo {
    fn show(&self, _: &Checker<'_>) -> String {
        let is_print = matches!(self.0, Builtin::Print | Builtin::Println);
        format!("argument to {}{}", if is_print { "built-in " } else { "" }, self.0.name())
    }
}

impl<'a> Checker<'a> {
    pub(super) fn builtin(
        &mut self,
        call: &'a Expr,
        builtin: Builtin,
        args: &'a [Expr],
        spread: bool,
    ) -> Option<Operand<'a>> {
        self.require_version(call.span, builtin.since(), builtin.name());
        if spread && builtin != Builtin::Append {
            bail!(
                self,
                closing_bracket(call),
                "invalid operation: invalid use of ... with built-in {}",
                builtin.name()
            );
        }
        let saw_call_before = std::mem::take(&mut self.cx.saw_call);
        let result = self.builtin_result(call, builtin, args, spread);
        let is_constant = result.as_ref().is_some_and(|result| result.value.is_some());
        self.cx.saw_call = saw_call_before || !is_constant;
        result
    }

    fn builtin_result(
        &mut self,
        call: &'a Expr,
        builtin: Builtin,
        exprs: &'a [Expr],
        spread: bool,
    ) -> Option<Operand<'a>> {
        use Builtin::*;
        let takes_syntax = matches!(builtin, Make | New | Offsetof);
        let written = if takes_syntax { Operands::new() } else { self.arguments(exprs)? };
        let mut args: Operands<'a> =
            written.into_iter().map(|arg| self.not_generic(arg)).collect::<Option<_>>()?;
        self.check_arity(call, builtin, if takes_syntax { exprs.len() } else { args.len() })?;
        let value = |ty| Some(Operand::computed(call, ty));
        match builtin {
            Append => return value(self.append(call, &mut args, spread)?),
            Cap | Len => return self.length(call, builtin, &mut args[0]),
            Copy => return self.copy(&mut args).and(value(TypeId::INT)),
            Make => return value(self.make(call, exprs)?),
            New => return value(self.allocate(call, &exprs[0])?),
            Recover => return value(self.types.predeclared.any),
            Complex => return self.complex(call, &mut args),
            Imag | Real => return self.complex_part(call, builtin, &mut args[0]),
            Max | Min => return self.extremum(call, builtin, args),
            Offsetof => return self.offset_of(call, &exprs[0]),
            Add | Alignof | Sizeof | Slice | SliceData | String | StringData => {
                return self.unsafe_builtin(call, builtin, &mut args);
            }
            Clear => {
                let can_clear =
                    |ty| matches!(self.types.shape(ty), TypeKind::Map { .. } | TypeKind::Slice(_));
                if !self.types.all_terms(args[0].ty, can_clear) {
                    let why = "argument must be (or constrained by) map or slice";
                    bail!(self, args[0], "invalid argument: cannot clear {}: {why}", args[0]);
                }
            }
            Close => self.close(&args[0])?,
            Delete => self.delete(&mut args)?,
            Panic => {
                self.assign_to(&mut args[0], self.types.predeclared.any, &ArgumentTo(builtin))?
            }
            Print | Println => {
                for arg in &mut args {
                    let ty = self.give_default_type(arg, &ArgumentTo(builtin))?;
                    if let TypeKind::Struct(_) | TypeKind::Array { .. } = self.types.shape(ty) {
                        self.report_late(
                            arg.expr.span,
                            message!(self, "illegal types for operand: print\n\t{}", ty),
                        );
                    }
                }
            }
        }
        Some(Operand::new(call, Mode::NoValue, self.types.results(&[])))
    }

    fn check_arity(&mut self, call: &Expr, builtin: Builtin, count: usize) -> Option<()> {
        let (fewest, most) = builtin.arity();
        if (fewest..=most).contains(&count) {
            return Some(());
        }
        let (at, fault) = if count < fewest {
            (closing_bracket(call), "not enough")
        } else {
            (call.span, "too many")
        };
        bail!(
            self,
            at,
            "invalid operation: {fault} arguments for {} (expected {fewest}, found {count})",
            call
        )
    }

    fn append(&mut self, call: &Expr, args: &mut [Operand<'a>], spread: bool) -> Option<TypeId> {
        let (slice, rest) = args.split_first_mut()?;
        let Some(element) = self.slice_element(slice.ty) else {
            bail!(self, slice, "invalid append: argument must be a slice; have {}", slice)
        };
        let context = &ArgumentTo(Builtin::Append);
        match rest {
            _ if !spread => {
                rest.iter_mut().for_each(|arg| _ = self.assign_to(arg, element, context))
            }
            [text] if self.is_text_for(element, text) => self.settle_as_default(text)?,
            [more] => self.assign_to(more, self.types.slice(element), context)?,
            [] => bail!(self, closing_bracket(call), "not enough arguments in call to append"),
            [_, extra, ..] => bail!(self, extra, "too many arguments in call to append"),
        }
        Some(slice.ty)
    }

    /// The element type that all types of `ty` share, if they are slices.
    pub(super) fn slice_element(&self, ty: TypeId) -> Option<TypeId> {
        if let TypeKind::Slice(element) = self.types.common_shape(ty)? {
            Some(element)
        } else {
            None
        }
    }

    /// `append` and `copy` take a string as a source of bytes.
    fn is_text_for(&self, element: TypeId, source: &Operand<'a>) -> bool {
        let types = self.types;
        types.identical(element, TypeId::of(Basic::Uint8)) && types.is_bytes_or_string(source.ty)
    }

    fn copy(&mut self, args: &mut [Operand<'a>]) -> Option<()> {
        let [to, from] = args else { return None };
        match (self.slice_element(to.ty), self.slice_element(from.ty)) {
            (Some(element), _) if self.is_text_for(element, from) => self.settle_as_default(from),
            (Some(left), Some(right)) if self.types.identical(left, right) => Some(()),
            (Some(left), Some(right)) => bail!(
                self,
                to,
                "invalid copy: arguments {} and {} have different element types {} and {}",
                to,
                from,
                left,
                right
            ),
            (None, _) => bail!(self, to, "invalid copy: argument must be a slice; have {}", to),
            (_, None) => bail!(self, from, "invalid copy: argument must be a slice; have {}", from),
        }
    }

    /// `len` and `cap`.
    fn length(
        &mut self,
        call: &'a Expr,
        builtin: Builtin,
        arg: &mut Operand<'a>,
    ) -> Option<Operand<'a>> {
        let types = self.types;
        if let Some(target) = types.pointee(arg.ty) {
            self.require_usable(arg.expr, target)?;
        }
        let applies = |ty| match types.shape_through_array_pointer(ty) {
            TypeKind::Array { .. } | TypeKind::Slice(_) | TypeKind::Chan { .. } => true,
            TypeKind::Map { .. } => builtin == Builtin::Len,
            _ => builtin == Builtin::Len && types.is(ty, Class::STRING),
        };
        if !types.all_terms(arg.ty, applies) {
            bail!(self, arg, "invalid argument: {} for built-in {}", arg, builtin.name());
        }
        let len = match types.shape_through_array_pointer(arg.ty) {
            TypeKind::Array { len, .. } if !self.cx.saw_call => Some(len),
            _ => constant_length(arg),
        };
        Some(Operand::folded(call, TypeId::INT, len.map(|len| Constant::Int(len.into()))))
    }

    fn close(&mut self, channel: &Operand<'a>) -> Option<()> {
        let mut what = "non-channel";
        let can_close = self.types.all_terms(channel.ty, |ty| {
            let TypeKind::Chan { direction, .. } = self.types.shape(ty) else { return false };
            if direction == ChanDirection::Receive {
                what = "receive-only channel";
            }
            direction != ChanDirection::Receive
        });
        if !can_close {
            bail!(self, channel, "invalid operation: cannot close {what} {}", channel);
        }
        Some(())
    }

    fn delete(&mut self, args: &mut [Operand<'a>]) -> Option<()> {
        let [map, key] = args else { return None };
        let (types, mut common) = (self.types, None);
        let agree = types.all_terms(map.ty, |ty| {
            matches!(types.shape(ty), TypeKind::Map { key, .. } if types.identical(*common.get_or_insert(key), key))
        });
        match common {
            Some(ty) if agree => self.assign_to(key, ty, &"argument to delete"),
            Some(_) => {
                bail!(self, map, "invalid argument: maps of {} must have identical key types", map)
            }
            None => bail!(self, map, "invalid argument: {} is not a map", map),
        }
    }

    fn make(&mut self, call: &Expr, args: &'a [Expr]) -> Option<TypeId> {
        let ty = self.variable_type(&args[0]);
        self.require_usable(&args[0], ty)?;
        let fewest = match self.types.common_shape(ty) {
            Some(TypeKind::Slice(_)) => 2,
            Some(TypeKind::Map { .. } | TypeKind::Chan { .. }) => 1,
            _ => bail!(
                self,
                args[0],
                "invalid argument: cannot make {}: type must be slice, map, or channel",
                args[0]
            ),
        };
        if !(fewest..=fewest + 1).contains(&args.len()) {
            let expected = format!("{fewest} or {} arguments; found {}", fewest + 1, args.len());
            bail!(self, call, "invalid operation: {} expects {expected}", call);
        }
        let sizes: Vec<_> =
            args[1..].iter().map(|size| self.index_value(size, None).flatten()).collect();
        if let [Some(len), Some(cap)] = sizes[..]
            && len > cap
        {
            report!(self, args[1], "invalid argument: length and capacity swapped");
        }
        Some(ty)
    }

    /// `new(T)` or `new(value)`.
    fn allocate(&mut self, call: &Expr, arg: &'a Expr) -> Option<TypeId> {
        let mut operand = self.value_or_type(arg)?;
        if operand.mode == Mode::Type {
            self.forbid_constraint(arg.span, operand.ty);
        } else {
            self.give_default_type(&mut operand, &ArgumentTo(Builtin::New))?;
            self.require_version(call.span, 26, "new(expr)");
        }
        Some(self.types.pointer(operand.ty))
    }
}
