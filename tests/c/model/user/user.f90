program user
    call run_model()
end program
