; An index that passed through an int is an extension again, with its scale outside.
;
; RUN: %opt restore-extensions %s x86-64-v4 | %check %s

; CHECK-LABEL: .next(
; CHECK: [[LOW:%.*]] = trunc i64 %x to i32
; CHECK: [[SUM:%.*]] = add i32 [[LOW]], -1
; CHECK: [[WIDE:%.*]] = sext i32 [[SUM]] to i64
; CHECK: shl i64 [[WIDE]], 3
; CHECK-NOT: ashr
define i64 @next(i64 %x) {
  %top = shl i64 %x, 32
  %sum = add i64 %top, -4294967296
  %bytes = ashr exact i64 %sum, 29
  ret i64 %bytes
}

; Here the low half is not zero, and shows in the result.
; CHECK-LABEL: .other(
; CHECK: ashr
define i64 @other(i64 %x) {
  %top = shl i64 %x, 32
  %sum = add i64 %top, 4294967295
  %bytes = ashr i64 %sum, 29
  ret i64 %bytes
}
